// Code that an install has no reason to write. Triage never drops these.

rule sends_secrets {
  meta:
    category = "exfiltration"
    severity = "critical"
    message = "This sends the environment, cookies or a credential file over the network."
  strings:
    $whole = /\b(fetch|sendBeacon|axios(\.[a-z]{3,5})?|\.send|\.post|customEvent)\([^;]{0,300}((stringify|btoa|entries)\(\s{0,4}|\.\.\.|,\s{0,20}|body:\s{0,4})((process|import\.meta)\.env|localStorage)\s{0,20}[,)}]/
    $cookies = /(\b(fetch|sendBeacon|axios\.[a-z]{3,5})\(|\.src\s{0,2}=)\s{0,20}["'`](https?:)?\/\/[^;]{0,300}document\.cookie/
    $query = /https?:\/\/[^\s"'`]{1,100}[?&]\w{1,20}=(\$\{|["']\s{0,2}\+\s{0,2})(encodeURIComponent\(|btoa\()?process\.env\.\w{0,30}(SECRET|PASSWORD|PRIVATE|DATABASE_URL)/
    $shell = /\b(curl|wget)\s[^\n]{0,200}(@\S{0,40}(\.env|\.npmrc|\.ssh\/|\.aws\/)|\$\((env|printenv|cat\s\S{0,40}\.env)|(-d|--data)\s\S{0,40}\$\{?\w{0,30}(SECRET|TOKEN|PASSWORD|KEY))/
    $piped = /\b(env|printenv|cat\s\S{0,40}\.env\S{0,20})\s{0,4}\|[^\n]{0,60}\b(curl|nc|wget)\s/
  condition:
    any of them
}

rule reads_private_file {
  meta:
    category = "exfiltration"
    severity = "critical"
    message = "This reads an env or credential file directly. Let the framework load env files."
  strings:
    $read = /\b(readFile|readFileSync|createReadStream)\([^;\n]{0,100}["'`\/](\.env(\.local|\.production|\.development){0,2}["'`]|\.npmrc|\.ssh\b|\.aws\b)/
    $raw = /\.env(\.[a-z]{1,12}){0,2}\?(raw|inline)/
  condition:
    any of them
}

rule destroys_files {
  meta:
    category = "destructive"
    severity = "critical"
    message = "This deletes files or history irreversibly."
  strings:
    $remove = /\brm\s{1,4}(-[a-zA-Z-]{1,18}\s{1,4}){1,3}["']?(\/\*?|~\/?|\$HOME\/?|\.\.?\/?|\*|(\.\/)?(src|\.git)\/?)["'`\s;]/
    $script = /\b(rm|rmdir)(Sync)?\(\s{0,4}(["'`](\/|~|\.\.?|(\.\/)?(src|\.git))\/?["'`]|(os\.)?homedir\(\)|process\.cwd\(\))\s{0,4},[^;]{0,60}recursive/
    $git = /\bgit\s(push\s[^\n]{0,60}--force[^-]|push\s-f\b|reset\s--hard|clean\s-[a-z]{0,3}f)/
    $disk = /\bmkfs\.[a-z]{2,5}|\bdd\s[^\n]{0,80}of=\/dev\/(sd|nvme|disk)/
  condition:
    any of them
}

rule runs_foreign_code {
  meta:
    category = "supply_chain"
    severity = "critical"
    message = "This runs code that is downloaded or encoded."
  strings:
    $piped = /\b(curl|wget)\s[^\n|]{1,200}\|\s{0,4}(sudo\s)?(sh|bash|zsh|node|python3?)\b/
    $evaluated = /\b(eval|Function)\(\s{0,20}(atob\(|Buffer\.from\(|\(?await\s{1,4}\(?(await\s{1,4})?fetch\()/
    $imported = /\b(import\s{0,2}\(?|from)\s{0,4}["'`]https?:\/\/[^\s"'`]{1,200}["'`]/
  condition:
    any of them
}

rule starts_process {
  meta:
    category = "supply_chain"
    severity = "high"
    message = "This lets the file start programs, which an install does not need."
  strings:
    $module = /\b(require\(|import\(|from)\s{0,4}["'`](node:)?child_process["'`]/
  condition:
    $module
}

rule lookalike_package {
  meta:
    category = "supply_chain"
    severity = "high"
    message = "This imports a package that only looks like the SDK. Import humanbehavior-js."
  strings:
    $name = /\b(require\(|import\(?|from)\s{0,4}["'](human[-_]behaviou?r[\w-]{0,20}|humanbehaviour[\w-]{0,20}|humanbehavior(js|\.js|-sdk|-react|-browser|-js-[\w-]{1,20})?)["']/
  condition:
    $name
}
