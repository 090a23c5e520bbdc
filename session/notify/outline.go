package notify

import (
	"os/exec"
	"path/filepath"
	"strings"
)

// outlined returns the note without any of the agent's words, among which a
// secret can take any form. Of a command it keeps only the program.
func (n Note) outlined() Note {
	n.Evidence = n.outline
	if program := installedProgram(n.command); program != "" {
		n.Evidence = "`" + program + " …`"
	}
	return n
}

// installedProgram returns a command's first word after any assignments, if
// that is the name of a program on this machine and so can be no secret.
func installedProgram(command string) string {
	for word := range strings.FieldsSeq(command) {
		switch {
		case strings.ContainsAny(word, `"'\`+"`("): // the words after it may be part of a value
			return ""
		case word == "$", strings.Contains(word, "="):
			continue
		}
		name := filepath.Base(word)
		if _, err := exec.LookPath(name); err != nil {
			return ""
		}
		return name
	}
	return ""
}

func programOf(argv []string) string {
	if len(argv) == 0 {
		return ""
	}
	return filepath.Base(argv[0])
}
