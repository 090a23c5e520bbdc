package doctor

import "golang.org/x/sys/unix"

const noExecFlag = unix.ST_NOEXEC
