-- A user of editors/neovim in real Neovim, with nvim-dap, on a stock mlir-opt.
-- `make check-neovim` runs it, in tests/programs.
local limit_ms = 60000

local function await(what, holds)
  assert(vim.wait(limit_ms, holds, 50), "waited in vain for " .. what)
end

local function current_text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), "\n")
end

local function await_text(pattern)
  await(pattern .. " in the current window", function()
    return current_text():find(pattern) ~= nil
  end)
end

local function await_name(buffer, ending)
  await("a buffer named " .. ending, function()
    return vim.endswith(vim.api.nvim_buf_get_name(buffer), ending)
  end)
end

local function play()
  local dap = require("dap")
  require("irlens").setup({ path = os.getenv("IRLENS_TEST_BINARY") })
  local answers = {
    Program = os.getenv("IRLENS_TEST_MLIR_OPT"),
    Arguments = "--mlir-disable-threading '--pass-pipeline=builtin.module(func.func(cse))' passes.mlir",
    Stop = "after-pass:cse",
  }
  local asked = {}
  vim.fn.input = function(prompt)
    table.insert(asked, prompt:match("^%a+"))
    return assert(answers[prompt:match("^%a+")], prompt)
  end
  vim.ui.select = function(items, _, choose)
    choose(items[1])
  end

  vim.cmd.edit("passes.mlir")
  dap.continue()
  await_text('^"func.func"[^\n]*"fold"')
  await("the IR scope", function()
    local scopes = dap.session().current_frame.scopes
    return scopes and scopes[2].variables ~= nil
  end)
  local frame = dap.session().current_frame
  assert(frame.name == "after pass cse on func.func @fold", frame.name)
  assert(frame.scopes[2].name == "IR", frame.scopes[2].name)
  assert(frame.scopes[2].variables[1].value == "cse")
  assert(table.concat(asked, " ") == "Program Arguments Stop", table.concat(asked, " "))
  local first = vim.api.nvim_get_current_buf()
  await_name(first, "/after-cse.mlir")
  assert(vim.bo.filetype == "mlir", vim.bo.filetype)

  dap.step_over()
  await_text('^"func.func"[^\n]*"twice"')
  await_name(0, "/before-cse.mlir")
  await_name(first, "/after-cse.mlir [old: the program has moved on]")
  dap.step_over()
  await_name(0, "/after-cse.mlir")
  local last = vim.api.nvim_get_current_buf()
  vim.cmd("IrlensChanges")
  await_text('\n%- +%%%d+ = "arith.muli')
  assert(vim.bo.filetype == "diff")
  vim.cmd("IrlensIR $module")
  await_text('^"builtin.module".*"loop"')

  dap.terminate()
  await("the end of the session", function()
    return dap.session() == nil
  end)
  await_name(last, "/after-cse.mlir [old: the session has ended]")
end

local passed, failure = pcall(play)
io.stdout:write(passed and "\n1 passed, 0 failed\n" or "\n" .. failure .. "\n" .. current_text() .. "\n")
os.exit(passed and 0 or 1)
