package: zc.lockfile==4.1
summary: Its test releases a lock file and takes it again while a child process is alive.
tags: [projects]
keyword: multiprocessing
