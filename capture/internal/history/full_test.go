package history

import (
	"os"
	"syscall"
	"testing"
)

// fillDisk makes each write fail after a few bytes, until the returned function is called.
func (m *model) fillDisk(room int) (free func()) {
	m.writer.writeAt = func(file *os.File, text []byte, offset int64) (int, error) {
		n, _ := file.WriteAt(text[:min(room, len(text)-1)], offset)
		return n, syscall.ENOSPC
	}
	return func() { m.writer.writeAt = (*os.File).WriteAt }
}

func TestAFullDiskLeavesAGapAndShiftsNothing(t *testing.T) {
	eachSeed(t, 6, func(t *testing.T, seed uint64) {
		m := newModel(t, seed, 256<<20, 200)
		for range 3 {
			m.scroll(300)
			m.checkpoint()
			saved := int64(m.next)
			filesBefore, _ := m.segments()

			free := m.fillDisk(100 * int(seed%2))
			var err error
			for range 20 {
				m.scroll(1 + m.random.IntN(300))
				err = m.writer.Checkpoint(m.screen)
			}
			free()
			if err == nil {
				t.Fatal("Checkpoint reported no error")
			}
			if files, _ := m.segments(); len(files) > len(filesBefore) {
				t.Errorf("failed writes left %d files behind", len(files)-len(filesBefore))
			}
			newest := int64(m.next - 200)
			m.expectWhole(m.live(newest), newest, All)
			m.expectWhole(m.live(saved-300), saved-300, saved)
			m.scan(m.live(0), 0, All)
			m.scan(m.stored(), 0, All)

			m.checkpoint()
			m.expectWhole(m.stored(), newest, All)
			m.scan(m.stored(), 0, All)
		}
	})
}

func TestAShortOutageLosesNothing(t *testing.T) {
	m := newModel(t, 1, 256<<20, 10_000)
	m.scroll(100)
	m.checkpoint()
	free := m.fillDisk(0)
	m.scroll(3000)
	err := m.writer.Checkpoint(m.screen)
	free()
	if err == nil {
		t.Fatal("Checkpoint reported no error")
	}
	m.expectWhole(m.live(0), 0, All)
	m.checkpoint()
	m.expectWhole(m.stored(), 0, All)
}
