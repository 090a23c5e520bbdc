package detect

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"tiller/detect/internal/line"
)

const (
	// titleDelay lets the frames of a spinning title share one evaluation.
	titleDelay = 250 * time.Millisecond
	// maxStatusRecords is the limit that the Program Status Protocol sets.
	maxStatusRecords = 256
)

// claim is a state that something other than the screen has stated.
type claim struct {
	State   State         `json:"state"` // empty if there is none, or the screen has overruled it
	At      time.Duration `json:"at"`
	Message string        `json:"message"`
	Kind    string        `json:"kind"` // of the dialog, if Waiting
	Subject string        `json:"subject"`
}

// signals is what a program has said of itself.
type signals struct {
	claims  [len(sources)]claim
	heard   [len(sources)]bool
	records map[string]statusRecord

	title      line.Line
	titleState State
	titleTicks int
	titleAt    time.Duration // the title's spinner last turned
	bellAt     time.Duration
	promptAt   time.Duration // a shell marked its prompt, and has run nothing since
	progress   string
	progressAt time.Duration
}

// statusRecord is an OSC 7501 record.
type statusRecord struct {
	ID      string                 `json:"id"`
	State   ansi.ProgramState      `json:"state"`
	App     string                 `json:"app"`
	Kind    ansi.ProgramStatusKind `json:"kind"`
	Title   string                 `json:"title"`
	Message string                 `json:"message"`
	At      time.Duration          `json:"at"`
}

func newSignals() signals {
	return signals{records: map[string]statusRecord{}, titleAt: never, bellAt: never, promptAt: never, progressAt: never}
}

func (Reset) tell(d *Detector) {
	clear(d.signals.records)
	d.signals.claims[FromStatus] = claim{}
}

func (Bell) tell(d *Detector) {
	// A bell in answer to a key is a complaint, not a call.
	if d.now-d.inputAt > echoWindow {
		d.signals.bellAt = d.now
	}
}

func (t Title) tell(d *Detector) {
	s, title := &d.signals, line.Parse(t.Text)
	if title.Spins() && s.title.Spins() && title.Lead != s.title.Lead {
		s.titleTicks++
		if d.now-s.titleAt > tickGap {
			s.titleTicks = 1
		}
		s.titleAt = d.now
	} else if !title.Spins() || title.Lead == '✳' && s.titleTicks == 0 {
		s.titleTicks = 0
	}
	sameWords := title.Body == s.title.Body && title.Spins() && s.titleState == ""
	s.title = title
	if sameWords {
		return
	}
	if state := State(d.profile.means(ruleTitle, t.Text)); state != s.titleState {
		s.titleState, s.claims[FromTitle] = state, claim{State: state, At: d.now, Message: line.Clean(t.Text, maxQuote)}
	}
}

func (r Report) tell(d *Detector) {
	message := line.Clean(r.Message, maxQuestion)
	d.signals.claims[FromReport] = claim{State: r.State, At: d.now, Message: message}
	d.signals.noteProgress(d.now, message)
	d.api.withdraw()
	switch {
	case r.Class.stopsAgent():
		d.api.stated(d.now, r.Class, cmp.Or(message, string(r.Class)), true)
	case r.Class != "":
		d.addReported(r.Class, message)
	}
}

func (o OSC) tell(d *Detector) {
	s := &d.signals
	switch o.Code {
	case 7501:
		s.programStatus(d, o.Data)
	case 133:
		if strings.HasPrefix(o.Data, "C") {
			s.promptAt = never
		} else if strings.HasPrefix(o.Data, "A") {
			s.promptAt = d.now
			maps.DeleteFunc(s.records, func(_ string, r statusRecord) bool { return urgency(r.State) >= urgency(ansi.ProgramStateWorking) })
			s.claims[FromStatus] = claim{}
		}
	case 9:
		if bar, ok := strings.CutPrefix(o.Data, "4;"); ok {
			s.noteProgress(d.now, bar)
		} else {
			s.notice(d, o.Data)
		}
	case 99:
		meta, body, _ := strings.Cut(o.Data, ";")
		if strings.Contains(meta, "e=1") {
			body, _ = decodeText(body)
		}
		if !strings.Contains(meta, "p=?") {
			s.notice(d, body)
		}
	case 777:
		if body, ok := strings.CutPrefix(o.Data, "notify;"); ok {
			s.notice(d, strings.ReplaceAll(body, ";", ": "))
		}
	}
}

func (s *signals) noteProgress(now time.Duration, text string) {
	text = line.WithIDs(text)
	if text != s.progress {
		s.progress, s.progressAt = text, now
	}
}

func (s *signals) notice(d *Detector, text string) {
	if state := State(d.profile.means(ruleNotice, text)); state != "" {
		s.claims[FromNotice] = claim{State: state, At: d.now, Message: line.Clean(text, maxQuote)}
	}
}

// programStatus applies an OSC 7501 report. The most urgent record speaks for the program.
func (s *signals) programStatus(d *Detector, data string) {
	report, progress, ok := parseStatus(d.now, data)
	if !ok {
		return
	}
	s.heard[FromStatus] = true
	if report.State == ansi.ProgramStateClear {
		maps.DeleteFunc(s.records, func(id string, _ statusRecord) bool {
			return report.ID == "" || id == report.ID || strings.HasPrefix(id, report.ID+"/")
		})
	} else {
		if _, known := s.records[report.ID]; !known && len(s.records) >= maxStatusRecords {
			oldest := slices.MinFunc(slices.Collect(maps.Values(s.records)), func(a, b statusRecord) int { return cmp.Compare(a.At, b.At) })
			delete(s.records, oldest.ID)
		}
		s.records[report.ID] = report
	}
	if progress != "" {
		s.noteProgress(d.now, progress)
	}
	s.claimStatus(d.now)
	if report.State == ansi.ProgramStateError {
		d.api.stated(d.now, "", report.Message, false)
	} else if report.State == ansi.ProgramStateBlocked && report.Kind == ansi.ProgramStatusKindAuth {
		d.api.stated(d.now, ClassAuth, cmp.Or(report.Message, "it needs to sign in"), false)
	}
}

// claimStatus speaks for the most urgent record.
func (s *signals) claimStatus(now time.Duration) {
	var top statusRecord
	for _, r := range s.records {
		if cmp.Or(urgency(r.State)-urgency(top.State), cmp.Compare(r.At, top.At), cmp.Compare(top.ID, r.ID)) > 0 {
			top = r
		}
	}
	c := claim{At: now, Message: line.Clean(cmp.Or(top.Message, top.Title), maxQuestion), Kind: string(top.Kind)}
	switch top.State {
	case ansi.ProgramStateBlocked:
		c.State = Waiting
	case ansi.ProgramStateError:
		c.State = Done
	default:
		c.State = State(top.State)
	}
	s.claims[FromStatus] = c
}

// urgency is 0 for anything but the state of a record.
func urgency(s ansi.ProgramState) int {
	order := [...]ansi.ProgramState{ansi.ProgramStateIdle, ansi.ProgramStateDone, ansi.ProgramStateError, ansi.ProgramStateWorking, ansi.ProgramStateBlocked}
	return slices.Index(order[:], s) + 1
}

// parseStatus drops an invalid report whole, and passes over keys that it does not know.
func parseStatus(now time.Duration, data string) (s statusRecord, progress string, ok bool) {
	s.At, ok = now, true
	for pair := range strings.SplitSeq(data, ":") {
		valid := true
		switch key, value, _ := strings.Cut(pair, "="); key {
		case "state":
			s.State = ansi.ProgramState(value)
		case "id":
			// The encoder returns nothing for an id that the protocol forbids.
			s.ID, valid = value, ansi.ClearProgramStatusID(value) != ""
		case "app":
			s.App = value
		case "kind":
			s.Kind = ansi.ProgramStatusKind(value)
		case "progress":
			progress = value
		case "title":
			s.Title, valid = decodeText(value)
		case "msg":
			s.Message, valid = decodeText(value)
		}
		ok = ok && valid
	}
	return s, progress, ok && (urgency(s.State) > 0 || s.State == ansi.ProgramStateClear)
}

func decodeText(encoded string) (string, bool) {
	text, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	return string(text), err == nil
}
