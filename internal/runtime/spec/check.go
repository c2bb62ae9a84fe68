package spec

import (
	"reflect"
	"strings"

	"collab/internal/leaf/text"
)

// Check refuses a request, given as a pointer, that breaks a rule which needs no state. The request's
// own method Validate() error goes first, if it has one, and may tidy its fields.
func (o Op) Check(request any) error {
	if own, ok := request.(interface{ Validate() error }); ok {
		if err := own.Validate(); err != nil {
			return err
		}
	}
	for _, field := range o.Fields() {
		if field.CheckedAs == "" {
			continue
		}
		if err := field.check(field.in(request)); err != nil {
			return err
		}
	}
	return nil
}

// check wants a number not to be negative, and text to be fit for the branch and, if required, not blank.
func (f Field) check(value reflect.Value) error {
	if value.CanInt() {
		return text.CheckCount(f.CheckedAs, value.Int())
	}
	written := value.String()
	if items, isList := value.Interface().([]string); isList {
		written = strings.Join(items, "\n")
	}
	if f.Required {
		return text.Require(f.CheckedAs, written)
	}
	return text.Check(f.CheckedAs, written)
}
