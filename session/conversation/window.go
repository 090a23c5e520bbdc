package conversation

// window keeps the latest items that fit in a number of bytes.
type window[T any] struct {
	limit int
	weigh func(T) int
	items []T
	added int // bytes since the items were last weighed, beyond which each is taken to grow by slack
}

// slack is how much an item may have grown since it was added, as a step does
// by its result. It only decides how often all are weighed again.
const slack = 8 << 10

func (w *window[T]) add(item T) {
	w.items = append(w.items, item)
	w.added += w.weigh(item) + slack
	if w.added < w.limit/4 {
		return
	}
	w.added = 0
	first := len(w.items) - 1
	// The one before the latest stays too: it has the last answer while a new turn runs.
	for total := 0; first > 0; first-- {
		total += w.weigh(w.items[first-1])
		if total > w.limit && first < len(w.items)-1 {
			break
		}
	}
	clear(w.items[:first])
	w.items = w.items[first:]
}

func weighTurn(t *Turn) int { return overhead + len(t.Prompt) + len(t.Answer) + weighAll(t.Files) }

func weighEntry(e Entry) int {
	if s := e.Step; s != nil {
		return overhead + len(s.Subject) + len(s.Input) + len(s.Key) + len(s.Output) + weighAll(s.Files)
	}
	return overhead + len(e.Text)
}

func weighAll(texts []string) (total int) {
	for _, text := range texts {
		total += len(text)
	}
	return total
}
