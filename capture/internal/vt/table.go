package vt

// minTableSize is how many values a table holds before it is first collected.
const minTableSize = 256

// A table interns the values that do not fit in a cell.
type table[V comparable] struct {
	values []V
	spare  []V // room for the next collection
	index  map[V]cell
	limit  int
}

func (tb *table[V]) full() bool { return len(tb.values) >= max(tb.limit, minTableSize) }

func (tb *table[V]) intern(value V) cell {
	id, ok := tb.index[value]
	if !ok {
		if tb.index == nil {
			tb.index = map[V]cell{}
		}
		id = cell(len(tb.values))
		tb.values = append(tb.values, value)
		tb.index[value] = id
	}
	return id
}

// collect drops the values that no cell uses. A cell uses one when it has the flag, and holds its index at shift.
// The next collection is far enough off to pay for walking the screens, and near enough that indexes fit a cell.
func (tb *table[V]) collect(t *Terminal, flag cell, shift uint) {
	old := tb.values
	tb.values = tb.spare[:0]
	clear(tb.index)
	walked := 0
	for _, s := range [...]*screen{&t.main, &t.alt} {
		for _, r := range s.rows {
			walked += len(r.cells) + 1
			for x, c := range r.cells {
				if c&flag != 0 {
					r.cells[x] = c&^(contentMask<<shift) | tb.intern(old[c>>shift&contentMask])<<shift
				}
			}
		}
	}
	clear(old)
	tb.spare = old
	tb.limit = 2*len(tb.values) + walked/16
}
