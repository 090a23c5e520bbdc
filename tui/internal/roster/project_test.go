package roster

import (
	"fmt"
	"strings"
	"testing"

	"tiller/session/wire"
)

func (r *Roster) with(agents ...wire.Agent) *Roster {
	change := wire.Roster{Changed: agents}
	for _, a := range agents {
		change.Order = append(change.Order, a.ID)
	}
	return r.Apply(&change)
}

func TestPanesGoByProjectWithAgentsFirst(t *testing.T) {
	shop := new("shop")
	r := (&Roster{Hosts: []string{"", "pod"}}).with(
		wire.Agent{ID: "loose", Number: 1},
		wire.Agent{ID: "server", Number: 2, Minor: true, Project: shop, ProjectRoot: "/work/code/shop"},
		wire.Agent{ID: "late", Number: 7, Project: shop, ProjectRoot: "/work/code/shop"},
		wire.Agent{ID: "step", Number: 3, Project: new("flow"), Job: &wire.Job{}, ProjectRoot: "/work/code/shop"},
		wire.Agent{ID: "named", Number: 8, Project: shop},
		wire.Agent{ID: "twin", Number: 4, Project: shop, ProjectRoot: "/play/code/shop"},
		wire.Agent{ID: "new", Number: 5, Project: new("www"), ProjectRoot: "/www"},
		wire.Agent{ID: "up", Number: 6, Project: new("blog"), Origin: &wire.Origin{}, ProjectRoot: "/www"},
		wire.Agent{ID: "sh", Beside: "up", Minor: true},
		wire.Agent{ID: "git", Popup: &wire.Popup{}},
		wire.Agent{ID: "far", Number: 1, Host: new("pod"), Project: shop, ProjectRoot: "/work/code/shop"},
	)
	var got []string
	for _, p := range r.Projects {
		got = append(got, p.Name+": "+ids(p.Panes))
	}
	const want = "blog: new up; shop (play): twin; shop (work): step late named server; pod/shop: far; other: loose"
	if strings.Join(got, "; ") != want {
		t.Errorf("the projects are %q", got)
	}
	if r.ProjectOf("sh") != r.Projects[0] || r.ShellOf("up").Number != 0 || r.Projects[0].Tally[Unknown] != 2 {
		t.Errorf("the shell is in %+v", r.ProjectOf("sh"))
	}
	if r.Get("git") == nil || r.ProjectOf("git") != nil || strings.Contains(ids(r.All)+ids(r.ByRank), "git") {
		t.Errorf("the pop-up is lost, or listed in %s", ids(r.All))
	}
	if r.Numbered(1).ID != "loose" || r.Numbered(101).ID != "far" || r.Numbered(0) != nil || r.Numbered(9) != nil {
		t.Errorf("1 is %s, and 101 is %s", r.Numbered(1).ID, r.Numbered(101).ID)
	}
}

func TestAServerThatGivesNoNumbersGetsOnesThatStay(t *testing.T) {
	a, b, c, d := wire.Agent{ID: "a"}, wire.Agent{ID: "b"}, wire.Agent{ID: "c"}, wire.Agent{ID: "d"}
	r := new(Roster).with(a, b, c).with(b, c).with(b, c, d)
	if got := fmt.Sprint(r.Get("b").Number, r.Get("c").Number, r.Get("d").Number); got != "2 3 1" {
		t.Errorf("the numbers are %s", got)
	}
}
