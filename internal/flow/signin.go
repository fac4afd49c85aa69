package flow

import (
	"cmp"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/pkg/security/redact"
)

func (f *Flow) checkHealth() error {
	f.isHealthChecked = true
	if err := f.dashboard.CheckHealth(f.ctx); err != nil && f.ctx.Err() == nil {
		f.updateState(func(s *State) { s.Outage = err.Error() })
	}
	return f.ctx.Err()
}

// useLocalKey continues with a placeholder key during an outage.
func (f *Flow) useLocalKey() error {
	selected := ""
	if f.Settings.IsURLExplicit {
		selected = f.Settings.URL
	}
	local, err := config.NewSettings("", selected, true)
	f.Settings.Key, f.Settings.IsPlaceholderKey, f.Settings.URL = local.Key, true, local.URL
	f.NoInstall, f.state.Outage, f.state.NeedsSignIn, f.state.HasKey = false, "", false, true
	return err
}

func (f *Flow) signIn() error {
	session, err := f.dashboard.BeginSignIn(f.ctx, f.Project)
	if err != nil {
		return err
	}
	f.updateState(func(s *State) { s.SignIn = &SignIn{session.Code, session.Link} })
	if !f.NoOpen && f.Project == "" { // with a project, an open dashboard tab receives the request
		session.OpenLink()
	}
	if f.grant, err = session.WaitForGrant(f.ctx); err != nil {
		return err
	}
	f.session, f.Settings.Key = session, f.grant.APIKey
	redact.FromContext(f.ctx).AddSecrets(f.grant.APIKey, f.grant.LLMGateway.AuthToken)
	f.repo = f.repo.Reopen() // files may have changed during the sign-in
	f.updateState(func(s *State) {
		s.NeedsSignIn, s.HasKey = false, true
		s.Account = &Account{f.grant.Project.Slug, cmp.Or(f.grant.Project.Name, f.grant.Project.Slug), f.grant.User.Email}
	})
	return nil
}
