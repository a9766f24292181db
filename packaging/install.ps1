<#
.SYNOPSIS
Installs Porthole on Windows, after checking the archive against the release's checksums.
.PARAMETER To
Where porthole.exe goes.
.PARAMETER Version
A release. The default is the latest.
.PARAMETER From
A folder or URL that has the release's files, such as dist.
#>
param(
    [string] $To = (Join-Path (Join-Path $HOME '.local') 'bin'),
    [string] $Version,
    [string] $From
)

# In a block of its own, so that running this through Invoke-Expression changes none of the user's preferences.
& {
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue'
    $releases = 'https://github.com/porthole-mcp/porthole/releases'
    if (-not $From) {
        $From = if ($Version) { "$releases/download/v$($Version.TrimStart('v'))" } else { "$releases/latest/download" }
    }
    $From = $From.TrimEnd('/')
    $To = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($To)
    $arch = if ('ARM64' -in $env:PROCESSOR_ARCHITECTURE, $env:PROCESSOR_ARCHITEW6432) { 'arm64' } else { 'amd64' }

    # Files stay in memory and go through .NET, as several cmdlets read brackets in a path as a pattern.
    function Get-ReleaseFile([string] $Name) {
        try {
            if ($From -match '^https?://') {
                return , (Invoke-WebRequest -UseBasicParsing -Uri "$From/$Name").RawContentStream.ToArray()
            }
            return , [IO.File]::ReadAllBytes((Convert-Path -LiteralPath (Join-Path $From $Name)))
        } catch {
            throw "Could not get $From/${Name}: $($_.Exception.Message)"
        }
    }

    $checksums = [Text.Encoding]::UTF8.GetString((Get-ReleaseFile 'checksums.txt'))
    if ($checksums -notmatch "(?m)^([0-9a-f]{64})  (porthole_[0-9A-Za-z.-]+_windows_$arch\.zip)\r?$") {
        throw "$From/checksums.txt lists no archive for windows_$arch."
    }
    $expected, $name = $Matches[1], $Matches[2]
    $archive = Get-ReleaseFile $name
    $actual = [BitConverter]::ToString([Security.Cryptography.SHA256]::Create().ComputeHash($archive)) -replace '-'
    if ($actual -ne $expected) {
        throw "$name does not match its checksum, so nothing was installed. Fetch it again."
    }

    Add-Type -AssemblyName System.IO.Compression, System.IO.Compression.FileSystem
    $zip = [IO.Compression.ZipArchive]::new([IO.MemoryStream]::new($archive))
    $binary = Join-Path $To 'porthole.exe'
    $null = [IO.Directory]::CreateDirectory($To)
    # The first two are the console that terminals run on. Older releases lack them.
    foreach ($entry in $zip.Entries | Where-Object FullName -In 'conpty.dll', 'OpenConsole.exe', 'porthole.exe') {
        $path = Join-Path $To $entry.FullName
        [IO.Compression.ZipFileExtensions]::ExtractToFile($entry, "$path.new", $true)
        # A running program can be renamed but not replaced. Old ones go once nothing runs them.
        if ([IO.File]::Exists($path)) {
            [IO.File]::Move($path, "$path.$([Guid]::NewGuid().ToString('N')).old")
        }
        [IO.File]::Move("$path.new", $path)
        foreach ($old in [IO.Directory]::GetFiles($To, "$($entry.FullName).*.old")) {
            Remove-Item -LiteralPath $old -ErrorAction SilentlyContinue
        }
    }

    "Installed $binary"
    if ($To -in ($env:PATH -split [IO.Path]::PathSeparator)) {
        'Set up your MCP clients with: porthole install'
    } else {
        "$To is not on your PATH. Set up your MCP clients with: & '$($binary -replace "'", "''")' install"
    }
}
