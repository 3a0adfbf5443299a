-- irlens for nvim-dap: the adapter, launch configurations, and commands. See docs/neovim.md.
local dap = require("dap")

local M = {}

local filetypes = { "c", "cpp", "cuda", "mlir", "python" }

local function ask_path(prompt)
  return function()
    local path = vim.fn.input(prompt, "", "file")
    return path ~= "" and vim.fn.fnamemodify(path, ":p") or dap.ABORT
  end
end

local function ask_program()
  local name = vim.fn.input("Program: ", "", "file")
  return name ~= "" and vim.fs.normalize(name) or dap.ABORT -- a bare name is sought on PATH
end

local function ask_words(prompt)
  return function()
    return require("dap.utils").splitstr(vim.fn.input(prompt, "", "file"))
  end
end

local ask_stops = ask_words("Stop at (such as pass:cse, or nothing): ")

local configurations = {
  {
    name = "irlens: Launch",
    request = "launch",
    program = ask_program,
    args = ask_words("Arguments: "),
    functionBreakpoints = ask_stops,
  },
  {
    name = "irlens: This Python script",
    request = "launch",
    program = "python3",
    args = { "${file}" },
    functionBreakpoints = ask_stops,
  },
  { name = "irlens: Attach", request = "attach", pid = "${command:pickProcess}" },
  { name = "irlens: Core file", request = "attach", coreFile = ask_path("Core file: ") },
}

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
    dap.configurations[filetype] = dap.configurations[filetype] or {}
    for _, configuration in ipairs(configurations) do
      local common = { type = "irlens", cwd = "${workspaceFolder}" }
      table.insert(dap.configurations[filetype], vim.tbl_extend("keep", configuration, common))
    end
  end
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
