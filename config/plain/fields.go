package plain

import (
	"reflect"
	"strings"
)

// Fields applies [Text] to every string in a decoded message, but for fields
// tagged `plain:"exact"`. It knows no message's shape, so a new field is safe
// by default. The keys of maps are left alone.
func Fields[T any](message *T) { clean(reflect.ValueOf(message)) }

func clean(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if strings.ContainsFunc(v.String(), isCommand) { // else a path that is not UTF-8 stays exact
			v.SetString(Text(v.String()))
		}
	case reflect.Pointer:
		clean(v.Elem())
	case reflect.Slice, reflect.Array:
		if v.Type().Elem().Kind() != reflect.Uint8 {
			for i := range v.Len() {
				clean(v.Index(i))
			}
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			copied := reflect.New(value.Type()).Elem()
			copied.Set(value)
			clean(copied)
			v.SetMapIndex(key, copied)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("plain") != "exact" {
				clean(value)
			}
		}
	}
}
