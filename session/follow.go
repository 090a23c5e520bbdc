package session

import (
	"tiller/detect"
	"tiller/session/internal/follow"
	"tiller/session/internal/status"
	"tiller/session/kind"
	"tiller/session/wire"
)

// followed is an agent as its follower sees it.
type followed struct{ *Agent }

func (f followed) Foreground() int               { return f.Term().Foreground() }
func (f followed) Known() kind.Conversation      { return f.conversation.get() }
func (f followed) ScreenAnswer() wire.LastAnswer { return f.Term().LastAnswer() }
func (f followed) Observe(o detect.Observation)  { _ = f.Term().Observe(o) } // not for one that has exited
func (f followed) Publish(s follow.Summary)      { f.Status.SetConversation(status.Conversation(s)) }
func (f followed) SaveSoon()                     { f.file.SaveSoon() }

func (f followed) Paired(known kind.Conversation) {
	// While a run is being replaced, the conversation is the plan's.
	if f.Status.Life().Ending == "" && f.conversation.pair(known) {
		f.file.SaveSoon()
	}
}
