vim9script
# A user of editors/vimspector in real Vim, on a stock mlir-opt. `make check-vim` runs it, in an
# empty folder. Vim draws its screen on standard output, so the verdict goes to the file `result`.
const limit_seconds = 60

def Await(what: string, Holds: func(): bool)
  const start = reltime()
  while !Holds()
    if reltimefloat(reltime(start)) > limit_seconds
      throw 'waited in vain for ' .. what
    endif
    sleep 50m
  endwhile
enddef

def WindowText(name: string): string
  const window = get(get(g:, 'vimspector_session_windows', {}), name, 0)
  return window == 0 ? '' : join(getbufline(winbufnr(window), 1, '$'), "\n")
enddef

def AwaitText(window: string, pattern: string)
  Await(pattern .. ' in the window ' .. window, () => WindowText(window) =~ pattern)
enddef

def Play()
  var settings = json_decode(join(readfile($IRLENS_TEST_SOURCE .. '/editors/vimspector/vimspector.json')))
  settings.adapters.irlens.command = [$IRLENS_TEST_BINARY]
  settings.configurations.Launch.configuration.functionBreakpoints = [
    {name: 'after-pass:cse', condition: '$$len($$changes) > 0'}]
  writefile([json_encode(settings)], '.vimspector.json')
  writefile(readfile($IRLENS_TEST_SOURCE .. '/tests/programs/passes.mlir'), 'passes.mlir')
  edit passes.mlir

  vimspector#AddFunctionBreakpoint('pass:convert-scf-to-cf')
  vimspector#LaunchWithSettings({
    configuration: 'Launch',
    program: $IRLENS_TEST_MLIR_OPT,
    args: "--mlir-disable-threading '--pass-pipeline=builtin.module(func.func(cse),convert-scf-to-cf)' passes.mlir"})
  AwaitText('stack_trace', 'after pass cse on func.func @twice')
  AwaitText('code', '^"func.func".*"twice"')
  AwaitText('variables', 'pass: cse\_.*changes: +\d -\d lines')

  vimspector#Continue()
  AwaitText('stack_trace', 'before pass convert-scf-to-cf')
  AwaitText('code', '^"builtin.module"\_.*scf.for')
  vimspector#AddWatch('$len($find($module, "scf.for"))')
  AwaitText('watches', 'Result: 1')

  # vimspector closes one tab too many if its code window has no file, whatever the adapter.
  win_execute(g:vimspector_session_windows.code, 'buffer passes.mlir')
  vimspector#Reset({interactive: false})
  Await('the end of the session', () => tabpagenr('$') == 1)
enddef

def Run()
  try
    Play()
    writefile(['1 passed, 0 failed'], 'result')
  catch
    const windows = mapnew(['stack_trace', 'code', 'variables'], (_, name) => WindowText(name))
    writefile(split(join([v:exception, v:throwpoint] + windows, "\n"), "\n"), 'result')
    cquit!
  endtry
  qall!
enddef

autocmd VimEnter * ++nested Run()
