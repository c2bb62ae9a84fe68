package attempts

import (
	"maps"
	"time"
)

// Ledger is what a clone's runners remember across restarts.
type Ledger struct {
	Tasks map[string]Record `json:"tasks,omitempty"`
	// Hours has the charges of the last day, by the Unix time at which each hour began.
	Hours map[int64]float64 `json:"hours,omitempty"`
}

// Change updates one task's record.
func (l *Ledger) Change(task string, change func(*Record)) {
	if l.Tasks == nil {
		l.Tasks = map[string]Record{}
	}
	record := l.Tasks[task]
	change(&record)
	l.Tasks[task] = record
}

// Spend counts a client's time and charge. A charge below zero corrects an estimate.
func (l *Ledger) Spend(task string, now time.Time, took time.Duration, charge float64) {
	l.Change(task, func(r *Record) { r.Time, r.Charge = r.Time+took, r.Charge+charge })
	if l.Hours == nil {
		l.Hours = map[int64]float64{}
	}
	maps.DeleteFunc(l.Hours, func(hour int64, _ float64) bool { return !withinDay(hour, now) })
	l.Hours[now.Truncate(time.Hour).Unix()] += charge
}

// DayCharge is what all tasks were charged in the last 24 hours.
func (l Ledger) DayCharge(now time.Time) (charge float64) {
	for hour, spent := range l.Hours {
		if withinDay(hour, now) {
			charge += spent
		}
	}
	return charge
}

// withinDay counts an hour until its end is a day ago. Setting the clock back forgets nothing.
func withinDay(hour int64, now time.Time) bool { return now.Sub(time.Unix(hour, 0)) < 25*time.Hour }
