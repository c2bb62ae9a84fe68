package presence_test

import (
	"testing"
	"time"

	"collab/internal/domain/presence"
)

func TestAJobsReportIsShownOnlyWhileItHolds(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	again := presence.Job{Task: "T1", Attempt: 2, Failures: 1, Cause: "verify failed"}
	for _, c := range []struct {
		job            presence.Job
		holds          bool
		doing, trouble string
	}{
		{presence.Job{Task: "T1", Attempt: 1}, true, "attempt 1", ""},
		{again, true, "attempt 2, after 1 failed", "verify failed"},
		{again, false, "no attempt under way", ""},
		{presence.Job{PausedUntil: now.Add(5 * time.Minute), Cause: "usage limit"}, false, "paused for 5m", "usage limit"},
		{presence.Job{PausedUntil: now.Add(-time.Minute), Cause: "usage limit"}, false, "no attempt under way", ""},
		{presence.Job{Stopped: true, Cause: "no key"}, false, "stopped", "no key"},
	} {
		if doing, trouble := c.job.Say(c.holds, now); doing != c.doing || trouble != c.trouble {
			t.Errorf("%+v: %q, %q", c, doing, trouble)
		}
	}
}
