package keeper

import "golang.org/x/sys/unix"

const getTermios, setTermios = unix.TCGETS, unix.TCSETS

// What opening a PTY gives at the system's limit, and that limit's name.
const outOfPTYs, ptyLimit = unix.ENOSPC, "kernel.pty.max"
