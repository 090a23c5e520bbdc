package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// page is roff, in the man macros.
type page struct{ bytes.Buffer }

func (p *page) printf(format string, args ...any) { fmt.Fprintf(&p.Buffer, format, args...) }

// manPage describes every verb on one page, in the order and the words of --help.
func manPage(root *cobra.Command, version string) []byte {
	var p page
	p.printf(".TH TILLER 1 \"\" \"tiller %s\" \"User Commands\"\n.nh\n.ad l\n", escape(version))
	p.section("Name")
	p.text(root.Name() + " - " + root.Short)
	p.section("Synopsis")
	p.text(root.Name() + " [VERB] [flags]")
	p.section("Description")
	p.text(root.Long)
	p.example(root.Example)
	p.section("Options")
	p.text("Every verb takes these.")
	p.flags(root.PersistentFlags())
	for _, group := range root.Groups() {
		p.section(strings.TrimSuffix(group.Title, ":"))
		for _, verb := range root.Commands() {
			if verb.GroupID == group.ID {
				p.verb(verb)
			}
		}
	}
	p.section("See also")
	p.text("The manual is in docs/ beside the binary in an archive, and in /usr/share/doc/tiller/docs/ from the package.")
	return p.Bytes()
}

func (p *page) verb(cmd *cobra.Command) {
	if cmd.Hidden {
		return
	}
	p.printf(".SS \"%s\"\n", escape(cmd.Parent().CommandPath()+" "+cmd.Use))
	p.text(cmp.Or(cmd.Long, cmd.Short+"."))
	p.flags(cmd.NonInheritedFlags())
	p.example(cmd.Example)
	for _, sub := range cmd.Commands() {
		p.verb(sub)
	}
}

func (p *page) section(title string) { p.printf(".SH \"%s\"\n", escape(strings.ToUpper(title))) }

func (p *page) flags(set *pflag.FlagSet) {
	set.VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		names := "--" + f.Name
		if f.Shorthand != "" {
			names = "-" + f.Shorthand + ", " + names
		}
		value, usage := pflag.UnquoteUsage(f)
		value = escape(value)
		if value != "" && f.NoOptDefVal != "" {
			value = `[=\fI` + value + `\fR]`
		} else if value != "" {
			value = ` \fI` + value + `\fR`
		}
		switch f.DefValue {
		case "", "false", "0", "0s", "[]":
		default:
			usage += " (default " + f.DefValue + ")"
		}
		p.printf(".TP\n\\fB%s\\fR%s\n", escape(names), value)
		p.text(usage)
	})
}

func (p *page) example(text string) {
	if text != "" {
		p.WriteString(".PP\n.EX\n")
		p.text(text)
		p.WriteString(".EE\n")
	}
}

// text guards a line that would be taken for a request.
func (p *page) text(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		switch {
		case line == "":
			p.WriteString(".PP\n")
		case line[0] == '.':
			p.WriteString(`\&` + escape(line) + "\n")
		default:
			p.WriteString(escape(line) + "\n")
		}
	}
}

// roff would set these as typographic characters, which a shell does not take.
var shellCharacters = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`, "~", `\(ti`, "^", `\(ha`)

func escape(text string) string { return shellCharacters.Replace(text) }
