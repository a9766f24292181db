package capture

import "errors"

// ErrEnded matches every *EndedError.
var ErrEnded = errors.New("terminal has ended")

// Is makes the error match ErrEnded.
func (*EndedError) Is(target error) bool { return target == ErrEnded }
