package store

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"tiller/session/internal/launch"
	"tiller/session/wire"
)

// A value may be a password. Its check is slow to try guesses against, and so
// short that it cannot confirm one, yet another value passes only once in 4 billion.
const (
	checkRounds = 4096
	checkBytes  = 4
)

// Check tells whether a variable has the value that it had, without holding that value.
type Check string

// CheckOf returns that of a value. Owner is the id of whatever has the variable.
func CheckOf(owner, name, value string) Check {
	key, _ := pbkdf2.Key(sha256.New, value, []byte(owner+name), checkRounds, checkBytes) // it refuses only a key of no length
	return Check(hex.EncodeToString(key))
}

// SetSpec stores a spec without its first prompt, and without the values of its variables.
func (a *Agent) SetSpec(spec wire.Spec, inherited launch.Env) {
	a.Spec, a.EnvChecks = spec, map[string]Check{}
	a.Spec.Environ, a.Spec.Env, a.Spec.Prompt = VariableNames(inherited), VariableNames(spec.Env), ""
	for _, entry := range spec.Env {
		name, value, _ := strings.Cut(string(entry), "=")
		a.EnvChecks[name] = CheckOf(a.ID, name, value)
	}
}

// VariableNames leaves out the values.
func VariableNames[T ~string](env []T) (names []wire.Bytes) {
	for _, entry := range env {
		name, _, _ := strings.Cut(string(entry), "=")
		names = append(names, wire.Bytes(name))
	}
	return names
}

// ExplicitEnv returns the variables that an agent was given by name. None may change unless the request says so.
func (a *Agent) ExplicitEnv(req wire.Resume) (env []wire.Bytes, err error) {
	if req.OnlyEnv {
		return req.Env, nil
	}
	caller := launch.Env(wire.Convert[string](req.Environ))
	names := slices.Compact(slices.Sorted(slices.Values(wire.Convert[string](a.Spec.Env))))
	var faults, flags []string
	for _, name := range names {
		check, checked := a.EnvChecks[name]
		fault := "has another value in your environment"
		switch value := caller.Get(name); {
		case slices.Contains(VariableNames(req.Env), wire.Bytes(name)):
			continue
		case check == CheckOf(a.ID, name, value):
			env = append(env, wire.Bytes(name+"="+value))
			continue
		case value == "":
			fault = "is missing from your environment"
		case !checked:
			fault = "may have another value in your environment"
		}
		faults, flags = append(faults, name+" "+fault), append(flags, "--env "+name+"=VALUE")
	}
	if faults == nil {
		return append(env, req.Env...), nil
	}
	remedy := fmt.Sprintf("`tiller resume %s %s`", a.Name, strings.Join(flags, " "))
	if a.Spec.Origin != nil {
		remedy = "`tiller up " + string(a.Spec.Origin.File) + "`, or " + remedy
	}
	return nil, fmt.Errorf("of the variables that it was started with, %s. No value is stored, so run %s", strings.Join(faults, ", and "), remedy)
}
