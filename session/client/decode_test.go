package client

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tiller/session/wire"
)

// filled returns a value of a type with most of its fields set, at any depth.
func filled(t *rapid.T, typ reflect.Type) reflect.Value {
	v := reflect.New(typ).Elem()
	switch {
	case typ == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(0, rapid.Int64Min(0).Draw(t, "time")).UTC()))
	case typ.Kind() == reflect.Struct:
		for i := range typ.NumField() {
			if typ.Field(i).IsExported() {
				v.Field(i).Set(filled(t, typ.Field(i).Type))
			}
		}
	case typ.Kind() == reflect.Pointer && rapid.Bool().Draw(t, "set"):
		v.Set(filled(t, typ.Elem()).Addr())
	case typ.Kind() == reflect.Slice:
		for range rapid.IntRange(0, 2).Draw(t, "length") {
			v.Set(reflect.Append(v, filled(t, typ.Elem())))
		}
	case typ.Kind() == reflect.String:
		v.SetString(rapid.String().Draw(t, "text") + rapid.SampledFrom([]string{"", "\xff", "\\u0041\"", "\U0001f600"}).Draw(t, "end"))
	case typ.Kind() == reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "bool"))
	case v.CanInt():
		v.SetInt(rapid.Int64().Draw(t, "number"))
	case v.CanFloat():
		v.SetFloat(rapid.Float64().Draw(t, "number"))
	}
	return v
}

func TestTheQuickDecoderReadsWhatTheStandardOneDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line, err := json.Marshal(filled(t, reflect.TypeFor[wire.Event]()).Interface())
		var want, got wire.Event
		if err != nil || json.Unmarshal(line, &want) != nil {
			t.Fatalf("%s: %v", line, err)
		}
		if err := decode(&link{}, line, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s: %v\n got %+v\nwant %+v", line, err, got, want)
		}
	})
}
