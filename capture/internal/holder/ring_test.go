package holder

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestTheRingReturnsTheNewestOutputWhetherPackedOrNot(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		noise := rand.NewChaCha8([32]byte{byte(seed)})
		var r ring
		var all []byte
		for range 200 {
			piece := make([]byte, []int{1, 100, blockSize - len(r.open), blockSize, 5 * blockSize / 2}[random.IntN(5)])
			_, _ = noise.Read(piece)
			r.write(piece)
			all = append(all, piece...)
			if random.IntN(10) == 0 {
				r.pack()
			}
			total := int64(len(all))
			to := max(total-random.Int64N(1<<random.IntN(22)), 0)
			from := max(to-random.Int64N(1<<random.IntN(22)), 0)
			first := min(max(from, total-ringSize), to)
			if got := r.read(from, to, ""); !bytes.Equal(got.Data, all[first:to]) || got.Lost != first-from || got.Next != to {
				t.Fatalf("seed %d: %d to %d of %d gave %d bytes, %d lost, next %d", seed, from, to, total, len(got.Data), got.Lost, got.Next)
			}
		}
	}
}

func TestAPackedRingIsSmallAndStillHidesSecrets(t *testing.T) {
	var r ring
	for i := 0; r.total < 3*ringSize; i++ {
		r.write(fmt.Appendf(nil, "\x1b]133;C;SECRETWORD\aGET /items/%d 200\r\n", i))
	}
	r.pack()
	if size := len(bytes.Join(r.blocks, nil)); size > ringSize/4 {
		t.Errorf("it takes %d bytes", size)
	}
	if got := r.read(r.total-ringSize/2, r.total, "SECRETWORD").Data; len(got) != ringSize/2 || bytes.Contains(got, []byte("SECRET")) {
		t.Errorf("got %d bytes, with %d secrets", len(got), bytes.Count(got, []byte("SECRET")))
	}
}
