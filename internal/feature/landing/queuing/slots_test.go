package queuing

import (
	"slices"
	"sync"
	"testing"
	"time"

	"collab/internal/domain/queue"
	"collab/internal/state/local"
)

func TestOneSlotGoesInTheOrderOfTheQueue(t *testing.T) {
	clone := local.Clone{Dir: t.TempDir()}
	var order []int
	var all sync.WaitGroup
	ask := func(number int, waiting, work func()) {
		all.Go(func() {
			if crowded, err := inSlot(t.Context(), clone, 1, time.Hour, queue.Ticket{Number: number}, waiting, func() error { work(); return nil }); crowded || err != nil {
				t.Errorf("number %d: crowded %v, %v", number, crowded, err)
			}
		})
	}
	there, finish := make(chan struct{}), make(chan struct{})
	ask(9, func() {}, func() { there <- struct{}{}; <-finish })
	<-there
	for _, number := range []int{3, 1, 2} {
		ask(number, func() { there <- struct{}{} }, func() { order = append(order, number) })
		<-there
	}
	close(finish)
	all.Wait()
	if !slices.Equal(order, []int{1, 2, 3}) {
		t.Errorf("they ran in the order %v", order)
	}
}
