# Porthole's integration for PowerShell 5.1 and 7. It travels on a command line: no double quotes.
$global:__Porthole = @{ Mark = $env:PORTHOLE_MARK; File = $env:PORTHOLE_DIR + '/command'; Ran = $false; Broken = $null; Reported = $false; Error = $null; Code = $null; Prompt = $null; Wrapper = $null; ReadLine = $null }
Remove-Item Env:PORTHOLE_MARK, Env:PORTHOLE_DIR, Env:PORTHOLE_LOGIN -ErrorAction Ignore
if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage') { return }
if ($env:OS -eq 'Windows_NT') { $global:OutputEncoding = [Console]::InputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false) }
if (-not (Get-Module PSReadLine)) { Import-Module PSReadLine -ErrorAction Ignore }
if (-not (Get-Module PSReadLine)) { return }

# Before Windows 11 24H2 a mark can overtake text that waits for the console's next frame.
$__Porthole.Lags = $env:OS -eq 'Windows_NT' -and [Environment]::OSVersion.Version.Build -lt 26100
function global:__PortholePrint($kind, $value) {
    if ($__Porthole.Lags -and $kind -in 'B', 'C', 'D', 'L') { [Threading.Thread]::Sleep(40) }
    $esc = [string][char]27
    [Console]::Write($esc + ']133;' + $kind + ';' + $__Porthole.Mark + ';' + ([string]$value -replace '\p{Cc}', ' ') + $esc + '\')
}
function global:__PortholeLastError { if ($global:Error.Count) { $global:Error[0] } }
function global:__PortholeExitCode { Get-Variable LASTEXITCODE -Scope Global -ValueOnly -ErrorAction Ignore }
function global:__PortholeDone($kind, $ok) {
    if ($__Porthole.Reported) { return }
    $__Porthole.Reported = $true
    $code = ''
    if ($__Porthole.Ran) {
        # LASTEXITCODE outlasts its program, so a new error record with no new code is a cmdlet's failure.
        $native = __PortholeExitCode
        $cmdlet = -not [object]::ReferenceEquals((__PortholeLastError), $__Porthole.Error) -and $native -eq $__Porthole.Code
        $code = if ($__Porthole.Broken) { 1 } elseif ($ok) { 0 } elseif ($native -and -not $cmdlet) { $native } else { 1 }
    }
    __PortholePrint P $PWD.ProviderPath
    __PortholePrint $kind $code
}
function global:__PortholeWrapPrompt {
    $present = Get-Content Function:prompt -ErrorAction Ignore
    if ($present -and [object]::ReferenceEquals($present, $__Porthole.Wrapper)) { return }
    # Each wrapper has its own inner prompt, since the user's new one may call the one before.
    $inner = if ($present) { $present } else { { 'PS> ' } }
    Set-Item Function:global:prompt {
        $ok = $global:?
        __PortholeDone D $ok
        if (-not $ok) { Write-Error '' -ErrorAction Ignore }
        & $inner
    }.GetNewClosure()
    $__Porthole.Wrapper = Get-Content Function:prompt
}
$__Porthole.ReadLine = Get-Content Function:PSConsoleHostReadLine
function global:PSConsoleHostReadLine {
    $ok = $global:?
    __PortholeDone L $ok
    __PortholeWrapPrompt
    __PortholePrint B char
    if (-not $ok) { Write-Error '' -ErrorAction Ignore }
    $line = [string](& $__Porthole.ReadLine)
    $__Porthole.Reported = $false
    $__Porthole.Ran = $line.Trim() -ne ''
    if ($__Porthole.Ran) {
        # A line that does not parse leaves $? as it was.
        $errors = $null
        $null = [Management.Automation.Language.Parser]::ParseInput($line, [ref]$null, [ref]$errors)
        $__Porthole.Broken = [bool]$errors
        $__Porthole.Error = __PortholeLastError
        $__Porthole.Code = __PortholeExitCode
        __PortholePrint T $line.Substring(0, [Math]::Min(200, $line.Length))
        __PortholePrint C
    }
    if (-not $ok) { Write-Error '' -ErrorAction Ignore }
    $line
}
Set-PSReadLineKeyHandler -Chord ([string][char]0xF8F0) -ScriptBlock {
    $line = $null; $cursor = $null
    [Microsoft.PowerShell.PSConsoleReadLine]::GetBufferState([ref]$line, [ref]$cursor)
    if ($line) { __PortholePrint R; return }
    [Microsoft.PowerShell.PSConsoleReadLine]::Insert([IO.File]::ReadAllText($__Porthole.File))
    [Microsoft.PowerShell.PSConsoleReadLine]::AcceptLine()
}
__PortholeWrapPrompt
