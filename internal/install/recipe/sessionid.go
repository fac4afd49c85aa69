package recipe

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/analysis/auth"
	"github.com/example/hbwizard/internal/syntax/source"
)

// addSessionID makes the server put the user's ID into the session, if a safe edit is known. Otherwise the rules report it.
func (p *planner) addSessionID() {
	adapterFile := p.findAdapter(identifyAdapter)
	if !p.Identify || adapterFile == "" {
		return
	}
	missing := auth.FindMissingID(p.trace, adapterFile)
	if missing == nil || missing.Property == "" {
		return
	}
	file := missing.At.File
	isInPackage := p.Repo.FindEnclosingPackage(path.Dir(file.Path)) == p.Repo.FindEnclosingPackage(p.App.Dir)
	if isInPackage && p.editFile(file.Path, file.Prepend(missing.At.Node, file.DetectStyle().Format(missing.Property))) {
		p.addNote("The session had no user ID, so %s gains a session callback that adds it.", p.Repo.DisplayPath(file.Path))
		p.refreshTrace()
	}
}

// removeSessionID removes the callback that addSessionID added, unless it was edited or other code reads the ID.
func (p *planner) removeSessionID() {
	search := adapter.Search{Trace: p.trace, Files: slices.DeleteFunc(slices.Clone(p.trace.ListCodeFiles()), hasGeneratedName)}
	for _, file := range search.ParseFiles(auth.SessionCallbackMarker) {
		p.editFirstNode(file.Path, func(script *source.File, object *source.Node) []source.Edit {
			if object.Kind != source.Object {
				return nil
			}
			for _, property := range object.Children {
				edit := script.RemoveListItem(object, property)
				if !isSessionCallback(script.Text[edit.Start:edit.End]) {
					continue
				}
				reader := slices.IndexFunc(search.Files, func(name string) bool {
					text := p.Repo.ReadText(name)
					if name == file.Path {
						text = source.Apply(text, edit)
					}
					return len(findInCode(text, ".user.id"))+len(findInCode(text, ".user?.id")) > 0
				})
				if reader < 0 {
					return []source.Edit{edit}
				}
				p.addRetentionNote("The session callback in %s stays, because %s reads the user's ID.", p.Repo.DisplayPath(file.Path), p.Repo.DisplayPath(search.Files[reader]))
			}
			return nil
		})
	}
}

// isSessionCallback reports whether code is an unedited generated callback, alone or as the only one of the callbacks.
func isSessionCallback(code string) bool {
	code = normalizeCode(code)
	if inner, isWrapped := strings.CutPrefix(code, "callbacks:{"); isWrapped {
		code = strings.TrimSuffix(inner, "}")
	}
	return code == normalizeCode(auth.FormatSessionCallback("token.sub")) || code == normalizeCode(auth.FormatSessionCallback("user.id"))
}
