package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	// wrappers run the command that follows their own options.
	wrappers = strings.Fields("builtin command doas env exec find nice nohup setsid stdbuf sudo time timeout xargs")
	// evaluators treat every argument as code, or as a name that may hold some.
	evaluators = strings.Fields(". alias eval let source ssh su trap unset watch")
	// interpreters take their program as the first argument that is not an option, or else on standard input.
	interpreters = strings.Fields("ash awk bash bun dash deno fish gawk ksh lua node osascript perl php python ruby sh zsh")
	// valueOptions are the options of those whose next argument is no program.
	valueOptions = map[string][]string{
		"awk": {"-F", "-v"}, "gawk": {"-F", "-v"}, "perl": {"-I"}, "python": {"-W", "-X"}, "node": {"-r", "--require"},
		"doas": {"-u"}, "env": {"-u", "-C"}, "sudo": {"-u", "-g"}, "timeout": {"-s"}, "xargs": {"-I"},
	}

	arithmeticTests = []syntax.BinTestOperator{syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr}
)

const inArithmetic = "in arithmetic, which the shell evaluates; compare it with test, or compute with expr"

// evaluated says how the text on top of the stack would be run, if it would.
func evaluated(stack []syntax.Node) string {
	for i, node := range stack[:len(stack)-1] {
		child := stack[i+1]
		switch n := node.(type) {
		case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
			return inArithmetic
		case *syntax.BinaryTest:
			if slices.Contains(arithmeticTests, n.Op) {
				return inArithmetic
			}
		case *syntax.UnaryTest:
			if n.Op == syntax.TsVarSet {
				return "as the name of a variable; write the name out"
			}
		case *syntax.ParamExp:
			return "after $ or inside ${...}; assign it to a variable first"
		case *syntax.Assign:
			if n.Naked || child != syntax.Node(n.Value) {
				return "in the name, index or list of an assignment; assign it to a plain variable"
			}
		case *syntax.DeclClause:
			if slices.ContainsFunc(n.Args, func(a *syntax.Assign) bool { return a.Naked && a.Value != nil }) {
				return "in a declaration with options, which may evaluate it; assign it to a plain variable"
			}
		case *syntax.Redirect:
			if reason := inRedirect(n, child, stack[i-1]); reason != "" {
				return reason
			}
		case *syntax.BinaryCmd:
			if (n.Op == syntax.Pipe || n.Op == syntax.PipeAll) && child == syntax.Node(n.X) && runsInput(n.Y) {
				return "in text that is piped to an interpreter; pass it to a script as an argument"
			}
		case *syntax.CallExpr:
			if word, ok := child.(*syntax.Word); ok {
				if reason := inCall(n.Args, slices.Index(n.Args, word)); reason != "" {
					return reason
				}
			}
		}
	}
	return ""
}

func inRedirect(r *syntax.Redirect, child, parent syntax.Node) string {
	stmt, _ := parent.(*syntax.Stmt)
	switch {
	case (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc) && child == syntax.Node(r.Word):
		return "in the word that ends a here-document; write a fixed one"
	case slices.Contains([]syntax.RedirOperator{syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc, syntax.RdrIn}, r.Op) && stmt != nil && runsInput(stmt):
		return "in the program that an interpreter reads; pass it as an argument or in a variable"
	}
	return ""
}

// inCall judges argument at of a simple command.
func inCall(args []*syntax.Word, at int) string {
	first := programAt(args)
	switch name := programName(args, first); {
	case at == first:
		return "as the program to run; name the program, and pass the value as an argument"
	case at < first:
	case slices.Contains(evaluators, name):
		return "in an argument of " + name + ", which runs it as code; pass it to a script instead"
	case slices.Contains(interpreters, name) && (at == operandAt(args, first) || slices.Contains([]string{"-c", "-e"}, literal(args[at-1]))):
		return "in the program of " + name + `; pass it after the program, as in sh -c 'echo "$1"' sh {{value}}`
	}
	return ""
}

// programAt returns the index of the program behind any wrappers, or len(args).
func programAt(args []*syntax.Word) int {
	at := 0
	for at < len(args) && slices.Contains(wrappers, programName(args, at)) {
		if programName(args, at) == "find" {
			exec := slices.IndexFunc(args[at:], func(w *syntax.Word) bool { return strings.HasPrefix(literal(w), "-exec") })
			if exec < 0 {
				break
			}
			at += exec
		}
		for at = operandAt(args, at); at < len(args) && isSetting(args[at]); {
			at = operandAt(args, at)
		}
	}
	return at
}

// isSetting holds for the NAME=value of env and the duration of timeout.
func isSetting(w *syntax.Word) bool {
	lit, ok := w.Parts[0].(*syntax.Lit)
	return ok && (strings.Contains(lit.Value, "=") || strings.IndexAny(lit.Value, "0123456789") == 0)
}

// operandAt returns the index of the first argument after from that is not an option, or len(args).
func operandAt(args []*syntax.Word, from int) int {
	for at := from + 1; at < len(args); at++ {
		text := literal(args[at])
		if text == "-" || !strings.HasPrefix(text, "-") || slotPattern.MatchString(text) {
			return at
		}
		name := programName(args, from)
		if slices.Contains(valueOptions[name], text) || strings.HasSuffix(name, "sh") && strings.HasSuffix(text, "o") { // bash -euo pipefail
			at++
		}
	}
	return len(args)
}

// programName drops the folder and the version, as of /usr/bin/python3.12.
func programName(args []*syntax.Word, at int) string {
	if at >= len(args) {
		return ""
	}
	if name := literal(args[at]); name != "" && name != "." {
		return strings.TrimRight(path.Base(name), "0123456789.")
	}
	return literal(args[at])
}

// runsInput reports whether a statement takes its standard input for a program.
func runsInput(stmt *syntax.Stmt) (runs bool) {
	syntax.Walk(stmt, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			first := programAt(call.Args)
			name, operand := programName(call.Args, first), operandAt(call.Args, first)
			fromInput := operand == len(call.Args) || slices.Contains([]string{"-", "/dev/stdin"}, literal(call.Args[operand])) ||
				slices.ContainsFunc(call.Args[first:operand], func(w *syntax.Word) bool { return literal(w) == "-s" })
			runs = runs || fromInput && (name == "." || name == "source" || slices.Contains(interpreters, name)) ||
				name == "ssh" && operand >= len(call.Args)-1
		}
		return !runs
	})
	return runs
}

// literal returns a word without its quotes, or nothing if a part of it expands.
func literal(w *syntax.Word) string {
	text, _ := literalParts(w.Parts)
	return text
}

func literalParts(parts []syntax.WordPart) (text string, ok bool) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text += strings.ReplaceAll(p.Value, `\`, "")
		case *syntax.SglQuoted:
			text += p.Value
		case *syntax.DblQuoted:
			inner, ok := literalParts(p.Parts)
			if !ok {
				return "", false
			}
			text += inner
		default:
			return "", false
		}
	}
	return text, true
}
