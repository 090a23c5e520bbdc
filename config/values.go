package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tiller/config/plain"

	"github.com/pelletier/go-toml/v2/unstable"
)

// setter checks a value and stores it.
type setter = func(value) error

func (v value) word() string { return strings.ToLower(strings.TrimSpace(v.text)) }

func oneOf(target *string, choices ...string) setter {
	return func(v value) error {
		if !slices.Contains(choices, v.word()) {
			return fmt.Errorf("%q is not one of %s%s", v.text, strings.Join(choices, ", "), plain.Suggest(v.word(), choices, "choose one"))
		}
		*target = v.word()
		return nil
	}
}

func boolean(target *bool) setter {
	return func(v value) error {
		if v.word() != "true" && v.word() != "false" {
			return fmt.Errorf("%q is not true or false", v.text)
		}
		*target = v.word() == "true"
		return nil
	}
}

func integer(target *int, low, high int) setter {
	return func(v value) error {
		n, err := strconv.Atoi(strings.ReplaceAll(v.word(), "_", ""))
		if err != nil || n < low || n > high {
			return fmt.Errorf("%q is not a whole number from %d to %d", v.text, low, high)
		}
		*target = n
		return nil
	}
}

func duration(target *Duration) setter {
	return func(v value) error {
		d, err := ParseDuration(strings.ReplaceAll(v.word(), " ", ""))
		if err != nil || d < time.Second {
			return fmt.Errorf(`%q is not a duration of a second or more; write it with a unit, as "90s" or "2m"`, v.text)
		}
		*target = Duration(d)
		return nil
	}
}

// list takes one value for a list of one.
func (v value) list() []value {
	if v.kind == unstable.Array {
		return v.items
	}
	return []value{v}
}

// each stores a list whose items check accepts, and may tidy.
func each(target *[]string, check func(value) (string, error)) setter {
	return func(v value) error {
		*target = []string{}
		for _, item := range v.list() {
			text, err := check(item)
			if err != nil {
				return err
			}
			*target = append(*target, text)
		}
		return nil
	}
}

func command(target *[]string) setter {
	return func(v value) error {
		if v.kind != unstable.Array {
			return errors.New(`write the program and its arguments as a list, such as ["sh", "-c", "make report"]`)
		}
		return each(target, func(item value) (string, error) { return item.text, nil })(v)
	}
}

func text(target *string) setter {
	return func(v value) error {
		if v.kind != unstable.String {
			return errors.New("write it as text in quotes")
		}
		*target = strings.TrimSpace(v.text)
		return nil
	}
}
