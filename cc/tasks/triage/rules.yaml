# Verdicts that need no model. The first rule whose pattern is found in a failure's evidence decides.
- pattern: No space left on device|\bENOSPC|not enough space on the disk|Disk quota exceeded|running out of disk space
  category: infrastructure
  retry: true
  note: The disk is full.
  next_step: Free space on the runner, or use one with a larger disk.
- pattern: out of memory|OutOfMemoryError|\bMemoryError|OOMKilled|oom-kill|Cannot allocate memory|exit(ed with)? (code )?137\b|Killed signal terminated|\d+ Killed\b|^Killed$|std::bad_alloc
  category: infrastructure
  retry: true
  note: The job ran out of memory, or was killed.
  next_step: Run less at once, or use a runner with more memory.
- pattern: lost communication with the server|received a shutdown signal|runner system failure|Job failed \(system failure\)|ChannelClosedException|Agent went offline
  category: infrastructure
  retry: true
  note: The runner was lost.
  next_step: Run the job again.
- pattern: \bAssertion(Failed)?Error|^E +assert |- assert |^assert |ComparisonFailure|assertion .*failed
  category: code
  retry: false
  note: An assertion failed.
  next_step: Run the test locally, and correct the code or the test.
- pattern: Could not resolve host|Temporary failure (in name resolution|resolving)|EAI_AGAIN|\bENOTFOUND|Name or service not known|no such host|UnknownHostException
  category: infrastructure
  retry: true
  note: A host name could not be resolved.
  next_step: Run the job again. If it fails again, check the name.
- pattern: (HTTP\S*|status|code|error|response|returned|received)\W{1,4}(code\W{1,3})?E?(50[0234]|429)\b(?![.:]\d)|\bE(50[0234]|429)\b|Bad Gateway|Service (Temporarily )?Unavailable|Gateway Time-?out|Too Many Requests|toomanyrequests|rate limit exceeded
  category: infrastructure
  retry: true
  note: A server failed, or limited the rate of requests.
  next_step: Run the job again later.
- pattern: (HTTP\S*|status|code|error|response|returned|received)\W{1,4}(code\W{1,3})?E?40[13]\b(?![.:]\d)|\bE40[13]\b|\b40[13]\W{1,3}(Unauthorized|Forbidden|Client)|Authentication failed|Bad credentials
  category: infrastructure
  retry: false
  note: A server refused the credentials.
  next_step: Check the token and its permissions.
- pattern: No matching (distribution|version)|Could not find a version|ResolutionImpossible|\bERESOLVE|\bETARGET|unable to resolve dependency|Could not resolve (all )?(dependencies|files)|Could not find (artifact|gem)|Unable to locate package|failed to select a version|unknown revision|version solving failed|No solution found when resolving|No module named|Cannot find module '[^./]
  category: dependency
  retry: false
  note: A dependency is missing or cannot be resolved.
  next_step: Correct its name or version in the manifest.
- pattern: (HTTP\S*|status|code|error|response|returned|received)\W{1,4}(code\W{1,3})?E?404\b(?![.:]\d)|\bE404\b|\b404\W{1,3}(Not Found|Client)
  category: dependency
  retry: false
  note: Something that the job downloads does not exist.
  next_step: Correct its address or version.
- pattern: command not found|is not recognized as (an internal|the name|a name)
  category: dependency
  retry: false
  note: A program is not installed.
  next_step: Install it in the job, or correct its name.
- pattern: \bETIMEDOUT|\bECONNRESET|Connection (timed out|reset)|Read timed out|i/o timeout|TLS handshake timeout
  category: infrastructure
  retry: true
  note: A connection timed out or was dropped.
  next_step: Run the job again.
- pattern: '\.\w+:\d+(:\d+)?[:：] ?(fatal )?(error|Fehler|erreur|错误)|error (TS|CS|C)\d+|error\[E\d+\]|\.go:\d+:\d+: |\.java:\[\d+|COMPILATION ERROR|SyntaxError|undefined reference'
  category: code
  retry: false
  note: The code does not compile.
  next_step: Correct the first error.
- pattern: exceeded the maximum (execution time|time limit)|No output has been received|execution took longer than|Build timed out|has timed out after|test timed out|Timeout of \d+ ?ms exceeded|Failed. Timeout
  category: infrastructure
  retry: true
  note: A time limit was reached.
  next_step: Run the job again. If it is always slow or stuck, find out where.
