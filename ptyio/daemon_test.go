package ptyio_test

import (
	"strings"
	"testing"

	"tiller/ptyio"
)

func TestCommonDaemonsAreKnownByTheirArgumentsOrTitles(t *testing.T) {
	for _, line := range []string{
		"tmux|-L|x", "tmux: server (/tmp/s)", "ssh: /h/.ssh/cm [mux]", "ssh|-fNM|box", "ssh|-o|ControlMaster=auto|box", "/usr/bin/ssh-agent|-s", "gpg-agent|--daemon",
	} {
		if !ptyio.CommonDaemon(strings.Split(line, "|")) {
			t.Errorf("%s is not spared", line)
		}
	}
	for _, line := range []string{"ssh|-fN|-L|80:x:80|box", "ssh|-lMe|box", "ssh|-oControlMaster=no|box", "sh|-c|tmux", "vim|tmux", "git|fetch", ""} {
		if ptyio.CommonDaemon(strings.Split(line, "|")) {
			t.Errorf("%s is spared", line)
		}
	}
}
