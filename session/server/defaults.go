package server

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"tiller/session/wire"
)

func (c *conn) setDefaults(d wire.Defaults) (*wire.None, error) {
	if c.defaults.Confined || c.console != nil {
		return nil, badRequest("the defaults of a connection that is confined or attached cannot be changed")
	}
	d.Cwd = cmp.Or(d.Cwd, c.defaults.Cwd)
	if d.Environ == nil {
		d.Environ = c.defaults.Environ
	}
	d.ReadOnly = d.ReadOnly || c.defaults.ReadOnly
	if d.Confined {
		c.actor.Store(new(c.by().Confine(string(d.Cwd))))
	}
	c.defaults = d
	c.inherited.Store(&d.Environ)
	return nil, nil
}

// environ returns the first of a request's own, the connection's and the server's.
func (c *conn) environ(own []wire.Bytes) []wire.Bytes {
	if own != nil {
		return own
	}
	if inherited := c.inherited.Load(); inherited != nil && *inherited != nil {
		return *inherited
	}
	return wire.Convert[wire.Bytes](os.Environ())
}

// directory completes a path for a client that may be on another machine.
func (c *conn) directory(dir string) wire.Bytes {
	home, _ := os.UserHomeDir() // without one, the spec is refused for its directory
	if dir == "~" || strings.HasPrefix(dir, "~/") {
		dir = home + dir[1:]
	} else if !filepath.IsAbs(dir) {
		dir = filepath.Join(cmp.Or(string(c.defaults.Cwd), home), dir)
	}
	return wire.Bytes(dir)
}
