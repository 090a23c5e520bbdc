package steer

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"tiller/detect"
	"tiller/session/wire"
)

var errNoneFits = errors.New("no single option fits that answer")

// choose goes by an option's meaning, never its position. It returns nil for
// an answer that needs no option.
func choose(d *detect.Dialog, answer wire.Answer, keys detect.Keys) (*detect.Option, error) {
	find := func(match func(detect.Option) bool) (found []*detect.Option) {
		for i, o := range d.Options {
			if match(o) {
				found = append(found, &d.Options[i])
			}
		}
		return found
	}
	meaning := func(m detect.Meaning) []*detect.Option {
		return find(func(o detect.Option) bool { return o.Meaning == m })
	}
	var found []*detect.Option
	switch want := strings.ToLower(strings.TrimSpace(answer.Value)); answer.Verdict {
	case wire.Approve:
		if d.Kind != detect.KindPermission {
			return nil, fmt.Errorf("this is a %s dialog, not a permission, so it takes `tiller answer` with one of %s", d.Kind, listOptions(d))
		}
		found = meaning(detect.MeaningYes)
	case wire.Deny:
		found = meaning(detect.MeaningNo)
		if len(found) == 0 && keys.Deny != nil {
			return nil, nil
		}
		found = found[:min(len(found), 1)]
	case wire.Write:
		found = meaning(detect.MeaningText)
		if len(d.Options) == 0 {
			return nil, nil
		}
	case wire.Choose:
		found = find(func(o detect.Option) bool { return strconv.Itoa(o.N) == want })
		for _, match := range []func(detect.Option) bool{
			func(o detect.Option) bool { return strings.ToLower(o.Label) == want },
			func(o detect.Option) bool { return string(o.Meaning) == want },
			func(o detect.Option) bool { return want != "" && strings.HasPrefix(strings.ToLower(o.Label), want) },
		} {
			if len(found) == 0 {
				found = find(match)
			}
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%w; the options are %s", errNoneFits, listOptions(d))
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("no single option fits that answer, but several; the options are %s", listOptions(d))
	}
	if found[0].Tickable && found[0].Meaning == detect.MeaningText && !found[0].Ticked && answer.Verdict == wire.Choose {
		return nil, fmt.Errorf("option %d wants --text", found[0].N)
	}
	return found[0], nil
}

// mayScrollTo reports whether an answer may be looked for among the options that are not on show.
// It must say what it is, which a number does not, and a permission is never granted by a row unseen.
func mayScrollTo(d *detect.Dialog, answer wire.Answer) bool {
	_, notNumber := strconv.Atoi(strings.TrimSpace(answer.Value))
	named := answer.Verdict == wire.Write || answer.Verdict == wire.Choose && notNumber != nil
	return named && d.MoreOptions && d.Layout == detect.LayoutNumbered && (d.Kind == detect.KindQuestion || d.Kind == detect.KindPlan)
}

func listOptions(d *detect.Dialog) string {
	var list []string
	for _, o := range d.Options {
		list = append(list, fmt.Sprintf("%d %q", o.N, o.Label))
	}
	if list == nil {
		return "none: it wants --text"
	}
	if d.MoreOptions {
		list = append(list, "and others that its pane does not show")
	}
	return strings.Join(list, ", ")
}
