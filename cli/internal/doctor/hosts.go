package doctor

import (
	"context"
	"strings"
	"sync"

	"tiller/config"
	"tiller/session/fleet"
)

// Hosts tries each host at once. Reaching one starts its server, which leaves again when it is not used.
func Hosts(ctx context.Context, w config.Workspace, hosts []config.Host, version string) []Check {
	checks := make([]Check, len(hosts))
	var group sync.WaitGroup
	for i, h := range hosts {
		group.Go(func() { checks[i] = host(ctx, w, h, version) })
	}
	group.Wait()
	return checks
}

func host(ctx context.Context, w config.Workspace, h config.Host, version string) Check {
	f := fleet.New(fleet.Options{Workspace: w.ID(), Home: h, Warn: func(error) {}})
	defer f.Close()
	c, err := f.Client(ctx, "")
	if err != nil {
		problem := strings.TrimPrefix(err.Error(), h.Name+": ")
		if at := strings.LastIndex(problem, "; "); at >= 0 {
			return Found(Failure, h.Name, "%s", problem[:at]).FixBy("%s", problem[at+2:])
		}
		return Found(Failure, h.Name, "%s", problem)
	}
	ctx, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	switch status, err := c.Status(ctx); {
	case err != nil:
		return FromError(Failure, h.Name, err, "run `tiller doctor` there")
	case status.Version != version:
		return Found(Warning, h.Name, "it runs tiller %s, and this is %s", status.Version, version).
			FixBy("install the same version on both, and run `tiller upgrade` where it was the older")
	default:
		return Found(OK, h.Name, "its workspace %s runs tiller %s", status.Workspace, status.Version)
	}
}
