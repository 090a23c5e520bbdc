package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	builtins = strings.Fields(`. : [ alias bg break builtin cd command continue echo eval exec exit false fg getopts hash jobs kill
		popd printf pushd pwd read return set shift shopt source test times trap true type ulimit umask unalias unset wait`)
	// The arguments of these are not paths, or not paths that need to exist.
	pathless = strings.Fields("echo printf rm tr expr date docker gh go npm pnpm yarn ssh curl")
	makers   = strings.Fields("mkdir touch tee")
	// The first operand of these is a pattern or a program.
	patternFirst = strings.Fields("grep egrep rg sed awk jq")
	// All the operands of these are files, whatever they look like.
	readers = strings.Fields("cat cd ls source . wc")
	// Only these verbs of git take paths; the others take branches, which look the same.
	gitPathVerbs = strings.Fields("add apply blame mv rm")
	pathOptions  = strings.Fields("-f --file --prefix --manifest-path -C")
	// After these programs, -C names the directory to work in.
	changers = strings.Fields("git go make ninja tar")
)

// Word is a literal argument that may name a file.
type Word struct {
	Text    string
	Dir     string // where an earlier cd has led, relative to where the command starts
	Certain bool   // it is a path, whatever it looks like
	Made    bool   // the command creates it
}

// Usage is what a command needs of its surroundings, as far as its text tells.
type Usage struct {
	Programs []string
	Words    []Word

	dir       string
	lost      bool // a cd has led somewhere unknown
	functions []string
}

// Uses lists the programs that a command runs and the words that may be paths.
func Uses(file *syntax.File) Usage {
	var u Usage
	u.walk(file)
	u.Programs = slices.DeleteFunc(u.Programs, func(name string) bool { return slices.Contains(u.functions, name) })
	return u
}

func (u *Usage) walk(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst:
			if node != root { // its cd ends with it
				dir, lost := u.dir, u.lost
				u.walk(node)
				u.dir, u.lost = dir, lost
				return false
			}
		case *syntax.FuncDecl:
			if n.Name != nil {
				u.functions = append(u.functions, n.Name.Value)
			}
		case *syntax.Redirect:
			if n.Op == syntax.RdrIn || n.Op == syntax.RdrOut || n.Op == syntax.AppOut {
				u.add(Word{Text: literal(n.Word), Certain: true, Made: n.Op != syntax.RdrIn})
			}
		case *syntax.CallExpr:
			u.call(n.Args)
		}
		return true
	})
}

func (u *Usage) add(w Word) {
	if w.Dir = u.dir; w.Text != "" && !u.lost && !slotPattern.MatchString(w.Text) {
		u.Words = append(u.Words, w)
	}
}

func (u *Usage) call(args []*syntax.Word) {
	first := programAt(args)
	if first >= len(args) || literal(args[0]) == "command" { // mostly `command -v`, which asks
		return
	}
	program := literal(args[first])
	var words []string
	for _, arg := range args[first+1:] {
		words = append(words, literal(arg))
	}
	switch {
	case strings.Contains(program, "/"):
		u.add(Word{Text: program, Certain: true})
	case program != "" && !slices.Contains(builtins, program) && !slotPattern.MatchString(program):
		u.Programs = append(u.Programs, program)
	}
	u.arguments(program, words)
	if program == "cd" {
		u.lost = u.lost || len(words) != 1 || words[0] == "" || strings.ContainsAny(words[0][:1], "/~-") || slotPattern.MatchString(words[0])
		u.dir = path.Join(u.dir, strings.Join(words, ""))
	}
}

func (u *Usage) arguments(program string, words []string) {
	quiet := slices.Contains(pathless, program) || program == "git" && (len(words) == 0 || !slices.Contains(gitPathVerbs, words[0]))
	pattern := slices.Contains(patternFirst, program)
	for i, text := range words {
		previous := ""
		if i > 0 {
			previous = words[i-1]
		}
		if option, value, ok := strings.Cut(text, "="); ok && strings.HasPrefix(option, "--") {
			previous, text = option, value
		}
		switch {
		case strings.HasPrefix(text, "-"):
		case pattern:
			pattern = false
		case previous == "-o" || previous == "--output" || slices.Contains(makers, program) || (program == "cp" || program == "mv") && i == len(words)-1:
			u.add(Word{Text: text, Made: true})
		case previous == "-C" && slices.Contains(changers, program):
			u.add(Word{Text: text, Certain: true})
		case !quiet || program != "rm" && (strings.HasPrefix(text, "./") || slices.Contains(pathOptions, previous)):
			fileTest := (program == "test" || program == "[") && slices.Contains([]string{"-f", "-d", "-e", "-s", "-x"}, previous)
			u.add(Word{Text: text, Certain: fileTest || slices.Contains(readers, program)})
		}
	}
}

// Words splits a command line that needs no shell: one program, with literal arguments.
func Words(line string) (words []string, ok bool) {
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil {
			return nil, false
		}
		text, ok := literalParts(word.Parts)
		if !ok {
			return nil, false
		}
		words = append(words, text)
	}
	return words, len(words) > 0
}
