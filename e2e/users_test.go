package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
)

func TestASecondUserReachesNothingAndRunsBeside(t *testing.T) {
	if _, err := exec.LookPath("perl"); err != nil || os.Getuid() != 0 {
		t.Skip("it takes root to be two users, and perl to try a socket as one")
	}
	r := start(t)
	ann, bob := r.User(61001), r.User(61002)
	for _, user := range []*rig.Rig{ann, bob} {
		reader(user, "a")
		reader(inWorkspace(user, "shop"), "a")
	}
	for _, id := range []string{"default", "shop"} {
		ann, bob := ann.With("WORKSPACE_ID="+id), bob.With("WORKSPACE_ID="+id)
		hers, his := ann.Agent("a"), bob.Agent("a")
		if *hers.Socket == *his.Socket || *hers.Outbox == *his.Outbox || !strings.Contains(*his.Socket, "tiller-61002") {
			t.Errorf("in %s she has %s and he has %s", id, *hers.Socket, *his.Socket)
		}
		bob.Must("send", "a", "--wait", "for bob")
		for script, own := range map[string][2]string{
			`perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Peer => shift) or exit 1' "$0"`: {*his.Socket, *hers.Socket},
			`perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Peer => shift) or exit 2' "$0"`: {bob.Status().Socket, ann.Status().Socket},
			`touch "$0/.letter"`: {*his.Outbox, *hers.Outbox},
			`ls "$0"`:            {bob.Path(".local/state/tiller/" + id), ann.Path(".local/state/tiller/" + id)},
		} {
			if out, err := bob.Command(t.Context(), "sh", "-c", script, own[0]).CombinedOutput(); err != nil {
				t.Errorf("he cannot reach his own %s: %v %s", own[0], err, out)
			}
			if bob.Command(t.Context(), "sh", "-c", script, own[1]).Run() == nil {
				t.Errorf("he can reach her %s", own[1])
			}
		}
		// No mode keeps root out, so this is the check of the peer.
		r.Dial(ann.Status().Socket).Expect(`"forbidden"`)
		if line := r.Dial(*hers.Socket).Next(); line != "" {
			t.Errorf("her agent's socket said %q to another user", line)
		}
	}
	bob.ExpectFile("shopa.got", "for bob")
	if got := ann.File("a.got") + ann.File("shopa.got"); got != "" {
		t.Errorf("her agents got %q", got)
	}
}
