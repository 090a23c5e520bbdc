package diff

import (
	"cmp"
	"context"
	"slices"

	"tiller/config/plain"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/service"
)

const acrossFiles = "the selection reaches into another file; keep it to one"

func onItsWay(c wire.Comment) bool { return c.Status == wire.Queued || c.Status == wire.Delivering }

func (m *Model) setComments(list wire.Comments) {
	m.asked++
	if !slices.Equal(list.Comments, m.comments) { // or a selection would not outlast a tick
		m.comments = list.Comments
		m.lay()
	}
}

func (m *Model) fetchComments() {
	m.asked++
	asked := m.asked
	service.Request(m.svc, m.server.Comments, m.target(), func(list wire.Comments, err error) {
		if err == nil && asked == m.asked {
			m.setComments(list)
		}
	})
}

// comment writes one on the selection, or edits the one under the cursor.
func (m *Model) comment() {
	anchor, ok := m.selected()
	switch old := m.here().comment; {
	case m.svc.ReadOnly:
		m.svc.Notices.Inform(service.ReadOnlyNotice)
	case old != nil && m.from < 0:
		target := m.target()
		m.compose("Edit the comment on "+old.Place(), old.Text, func(ctx context.Context, words string) (wire.Comments, error) {
			return m.server.Edit(ctx, wire.EditComment{Target: target, Comment: old.ID, Text: words, Delete: words == ""})
		})
	case !ok:
		m.svc.Notices.Inform(acrossFiles)
	default:
		target, known := m.target(), slices.Clip(m.comments)
		m.compose("Comment on "+anchor.Place(), "", func(ctx context.Context, words string) (wire.Comments, error) {
			c, err := m.server.Add(ctx, wire.AddComment{Target: target, Anchor: anchor, Text: words})
			return wire.Comments{Comments: append(known, c)}, err
		})
	}
}

// compose keeps its box open, with the words in it, until the server has them.
func (m *Model) compose(title, words string, save func(context.Context, string) (wire.Comments, error)) {
	composer := &dialog.Composer{Title: title, Verb: "keep"}
	composer.Submit = func(words string) {
		service.Submit(m.svc, save, words, composer.Reject, func(list wire.Comments) {
			m.svc.Overlays.Close(composer)
			m.setComments(list)
			m.fetchComments()
		})
	}
	m.svc.Overlays.Open(composer.Start(words))
}

func (m *Model) deleteComment() {
	c := m.here().comment
	if c == nil {
		return
	}
	m.svc.Overlays.Open(&dialog.Confirm{Title: "Delete the comment on " + c.Place() + "?", Question: c.Text, Yes: func() {
		service.Submit(m.svc, m.server.Edit, wire.EditComment{Target: m.target(), Comment: c.ID, Delete: true}, m.svc.Notices.Complain, m.setComments)
	}})
}

// copy takes the selected lines as their file has them, or else the comment or the file's name.
func (m *Model) copy() {
	anchor, ok := m.selected()
	if !ok {
		m.svc.Notices.Inform(acrossFiles)
		return
	}
	words := cmp.Or(anchor.Quote, anchor.Path)
	if c := m.here().comment; c != nil && m.from < 0 {
		words = c.Text
	}
	m.from = -1
	m.svc.Copy(plain.Text(words), "")
}
