package wire

import (
	"fmt"
	"strings"
	"time"
)

// Wasted is what a stuck agent has spent since its last progress. What is not known is nil.
type Wasted struct {
	Seconds float64  `json:"seconds"`
	Tokens  *int64   `json:"tokens"`
	CostUSD *float64 `json:"cost_usd"`
}

// String is what is known, for a person: "6m, 412k tokens, $1.20". It is empty for nil.
func (w *Wasted) String() string {
	if w == nil {
		return ""
	}
	d := time.Duration(w.Seconds) * time.Second
	parts := []string{fmt.Sprintf("%ds", d/time.Second)}
	if d >= time.Hour {
		parts[0] = fmt.Sprintf("%dh%dm", d/time.Hour, d%time.Hour/time.Minute)
	} else if d >= 100*time.Second {
		parts[0] = fmt.Sprintf("%dm", d/time.Minute)
	}
	switch n := w.Tokens; {
	case n == nil || *n == 0:
	case *n >= 1e6:
		parts = append(parts, fmt.Sprintf("%.1fM tokens", float64(*n)/1e6))
	case *n >= 1e3:
		parts = append(parts, fmt.Sprintf("%dk tokens", *n/1e3))
	default:
		parts = append(parts, fmt.Sprintf("%d tokens", *n))
	}
	const halfCent = 0.005
	if w.CostUSD != nil && *w.CostUSD >= halfCent {
		parts = append(parts, fmt.Sprintf("$%.2f", *w.CostUSD))
	}
	return strings.Join(parts, ", ")
}
