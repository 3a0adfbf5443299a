-- irlens for nvim-dap: the adapter, launch configurations, and commands. See docs/neovim.md.
local dap = require("dap")

local M = {}

local filetypes = { "c", "cpp", "cuda", "mlir", "python" }

local function ask_core_file()
  local path = vim.fn.input("Core file: ", "", "file")
  return path ~= "" and vim.fn.fnamemodify(path, ":p") or dap.ABORT
end

local function ask_program()
  local name = vim.fn.input("Program: ", "", "file")
  return name ~= "" and vim.fs.normalize(name) or dap.ABORT -- a bare name is sought on PATH
end

local function ask_words(prompt)
  return require("dap.utils").splitstr(vim.fn.input(prompt, "", "file"))
end

local function ask_stops()
  return ask_words("Stop at (such as pass:cse, or nothing): ")
end

local function ask_for_launch()
  local program = ask_program()
  if program == dap.ABORT then
    return { program = program }
  end
  local args = ask_words("Arguments: ")
  return { program = program, args = args, functionBreakpoints = ask_stops() }
end

--- nvim-dap calls the functions among a configuration's values in no fixed order. So one that has
--- several questions is itself called, and `ask` gives the rest of its keys.
local function configuration(keys, ask)
  keys = vim.tbl_extend("keep", keys, { type = "irlens", cwd = "${workspaceFolder}" })
  return setmetatable(keys, ask and {
    __call = function(self)
      return vim.tbl_extend("force", self, ask())
    end,
  })
end

local function configurations()
  return {
    configuration({ name = "irlens: Launch", request = "launch" }, ask_for_launch),
    configuration({
      name = "irlens: This Python script",
      request = "launch",
      program = "python3",
      args = { "${file}" },
      functionBreakpoints = ask_stops,
    }),
    configuration({ name = "irlens: Attach", request = "attach", pid = "${command:pickProcess}" }),
    configuration({ name = "irlens: Core file", request = "attach", coreFile = ask_core_file }),
  }
end

--- Says in the name of each buffer that has a session's IR why its text is out of date.
local function mark_sources(session, why)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local name = vim.api.nvim_buf_get_name(buffer)
    local marked = ("%s [old: %s]"):format(name:gsub(" %[old: .*%]$", ""), why)
    local is_ours = vim.startswith(name, ("dap-src://%d/"):format(session.id))
    if is_ours and vim.api.nvim_buf_is_loaded(buffer) and name ~= marked then
      vim.bo[buffer].buftype, vim.bo[buffer].swapfile = "nofile", false
      vim.api.nvim_buf_set_name(buffer, marked)
    end
  end
end

local function follow_sources()
  local function listen(listeners, listener)
    listeners.irlens = function(session, ...)
      if session.config.type == "irlens" then
        listener(session, ...)
      end
    end
  end
  -- nvim-dap names such a buffer by its source's path, and gets its file type from that.
  listen(dap.listeners.before.stackTrace, function(session, _, response)
    for _, frame in ipairs(response and response.stackFrames or {}) do
      if frame.source and (frame.source.sourceReference or 0) > 0 then
        frame.source.path = frame.source.name
      end
    end
    session.on_close.irlens = vim.schedule_wrap(function()
      mark_sources(session, "the session has ended")
    end)
  end)
  local function moved_on(session)
    mark_sources(session, "the program has moved on")
  end
  listen(dap.listeners.before.event_continued, moved_on)
  for _, request in ipairs({ "continue", "next", "stepIn", "stepOut", "restart" }) do
    listen(dap.listeners.before[request], function(session, failure)
      if not failure then
        moved_on(session)
      end
    end)
  end
end

--- Opens the whole text of `expression`, at the selected frame, in a window of its own.
local function show(title, expression, filetype)
  local session = dap.session()
  if not session or not session.stopped_thread_id or not session.current_frame then
    vim.notify("No program is stopped", vim.log.levels.ERROR)
    return
  end
  local frame = session.current_frame
  local request = { expression = expression, frameId = frame.id, context = "clipboard" }
  session:request("evaluate", request, function(failure, response)
    if failure then
      vim.notify(failure.message, vim.log.levels.ERROR)
      return
    end
    local text = response.result ~= "" and response.result or "<no changes>"
    vim.cmd("new")
    vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.split(text, "\n"))
    -- The window does not follow the program, so its name says where the text is from.
    local name = ("%s, copied at %s [%d]"):format(title, frame.name, vim.fn.bufnr())
    vim.bo.buftype, vim.bo.bufhidden, vim.bo.swapfile = "nofile", "wipe", false
    vim.api.nvim_buf_set_name(0, (name:gsub("/", "_")))
    vim.bo.filetype, vim.bo.modifiable = filetype or "", false
  end)
end

--- @param options? {path: string} The irlens program, if it is not on PATH.
function M.setup(options)
  dap.adapters.irlens = { type = "executable", command = options and options.path or "irlens" }
  for _, filetype in ipairs(filetypes) do
    dap.configurations[filetype] = vim.list_extend(dap.configurations[filetype] or {}, configurations())
  end
  follow_sources()
  vim.api.nvim_create_user_command("IrlensIR", function(command)
    local expression = command.args ~= "" and command.args or vim.fn.expand("<cexpr>")
    show(expression, "$ir(" .. expression .. ")")
  end, { nargs = "?", desc = "Show the whole IR of an expression" })
  vim.api.nvim_create_user_command("IrlensChanges", function(command)
    local expression = command.args ~= "" and "$diff(" .. command.args .. ")" or "$ir($changes)"
    show("changes", expression, "diff")
  end, { nargs = "?", desc = "Show what the pass has done, or how an expression has changed" })
end

return M
