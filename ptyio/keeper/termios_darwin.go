package keeper

import "golang.org/x/sys/unix"

const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA

// What opening a PTY gives at the system's limit, and that limit's name.
const outOfPTYs, ptyLimit = unix.ENXIO, "kern.tty.ptmx_max (511 by default, at most 999)"
