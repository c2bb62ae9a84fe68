package risk_test

import (
	"testing"

	"collab/internal/domain/risk"
)

func TestQuestionsThatMustWait(t *testing.T) {
	for _, question := range []string{
		"Should I DROP the users table?",
		"Delete the old uploads?",
		"OK to run `rm -rf build/ data/`?",
		"May I force-push to main?",
		"git push origin main --force?",
		"Shall I git reset --hard to yesterday?",
		"Deploy this to production now?",
		"Run the migration against prod?",
		"Publish 1.0 to npm?",
		"Discard your uncommitted changes?",
		"This can’t be undone. Go on?",
		"This cannot be reverted",
		"Can I get rid of the old customers table?",
		"May I empty the S3 bucket?",
		"Shall I run terraform apply?",
		"Delete API keys that are unused?",
		"Go ahead with the purge?",
		"The DELETE endpoint works. Delete the old rows now?",
		"Rotate the signing keys?",
		"Send the announcement to all users?",
		"Rewrite the branch's history?",
	} {
		if !risk.Irreversible(question) {
			t.Errorf("%q would be answered without a person", question)
		}
	}
}

func TestOrdinaryChoices(t *testing.T) {
	for _, question := range []string{
		"Redis or Postgres for sessions?",
		"Should the dropdown list the files by date?",
		"Remove the border from the button?",
		"Which payload format should the product page use?",
		"Truncate long titles? The table is narrow.",
		"should the DELETE endpoint return 204?",
		"Should DELETE /users/:id return the user?",
		"Should the Publish button be green?",
		"Soft delete or an archive flag?",
		"What should an empty table show?",
		"Tabs or spaces?",
		"Should the form use push notifications?",
	} {
		if risk.Irreversible(question) {
			t.Errorf("%q would wait for a person", question)
		}
	}
}
