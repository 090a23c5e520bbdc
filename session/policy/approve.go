package policy

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tiller/session"
	"tiller/session/audit"
	"tiller/session/internal/steer"
	"tiller/session/wire"
)

// approve answers an agent's dialog if it asks to run only what is allowed.
func approve(a *session.Agent, allow []string) {
	q, ok := a.Driver.Question()
	if !ok {
		return
	}
	if command, ok := commandOf(q); ok && allowed(command, allow) {
		by := audit.Actor{By: "policy approve", Why: "every command in it is in approve.allow"}
		_, _ = a.Driver.Answer(wire.Answer{Dialog: q.ID, Verdict: wire.Approve}, by) // the audit log has the outcome
	}
}

// commandOf returns the command that a dialog asks about, if it is known in
// full. On the screen a line that wraps looks the same as two commands.
func commandOf(q steer.Question) (string, bool) {
	if q.Kind != "permission" || q.Subject == nil || q.Truncated || q.File {
		return "", false
	}
	if q.Asked == "" {
		return *q.Subject, !strings.Contains(*q.Subject, "\n")
	}
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	return q.Asked, squeeze(q.Asked) == squeeze(*q.Subject)
}

// allowed reports whether a command line is nothing but allowed commands,
// joined by ; && || or |, with every word known before it runs.
func allowed(command string, allow []string) bool {
	// A shell and this parser may disagree on what such characters mean.
	if strings.ContainsFunc(command, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\t' }) {
		return false
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash), syntax.KeepComments(true)).Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) == 0 {
		return false
	}
	ok := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd, *syntax.Word, *syntax.Lit:
		case *syntax.Stmt:
			ok = ok && !n.Background && !n.Coprocess && n.Cmd != nil
		case *syntax.SglQuoted:
			ok = ok && !n.Dollar
		case *syntax.DblQuoted:
			ok = ok && !n.Dollar
		case *syntax.Redirect:
			target := n.Word.Lit()
			ok = ok && (n.Op == syntax.DplOut && (target == "1" || target == "2") || n.Op == syntax.RdrOut && target == "/dev/null")
		case *syntax.CallExpr:
			ok = ok && slices.ContainsFunc(allow, func(rule string) bool { return startsWith(n.Args, strings.Fields(rule)) })
		default: // an expansion, an assignment, a comment or a compound command
			ok = false
		}
		return ok
	})
	return ok
}

func startsWith(args []*syntax.Word, rule []string) bool {
	return len(args) >= len(rule) && slices.EqualFunc(args[:len(rule)], rule, func(w *syntax.Word, want string) bool { return w.Lit() == want })
}
