package bundle

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/pkg/security/redact"
)

// Writer updates a bundle while its lanes run, and redacts all text that it stores.
// It is safe for concurrent use. Seal returns the first write error.
type Writer struct {
	*Bundle
	redactor *redact.Redactor
	lock     *flock.Flock

	mu      sync.Mutex
	run     Run
	events  []byte
	digests map[string]string
	err     error
}

// Create starts a bundle for a run whose lanes are queued.
func Create(projectDir string, run Run, redactor *redact.Redactor) (*Writer, error) {
	if err := writeIgnoreFile(projectDir); err != nil {
		return nil, err
	}
	now := time.Now().UTC()
	run.Version, run.StartedAt, run.Verdict = Version, now, Unfinished
	run.ID = fmt.Sprintf("%s-%03d%s", now.Format("20060102-150405"), now.Nanosecond()/1e6, strings.ToLower(rand.Text()[:4]))
	root, err := openSubdirectory(projectDir, true, manifest.IgnoredDir, "runs", run.ID)
	if err != nil {
		return nil, err
	}
	w := &Writer{Bundle: &Bundle{run.ID, root}, redactor: redactor, run: run, digests: map[string]string{}}
	if err := w.acquireLock(); err != nil {
		return nil, err
	}
	w.run.Warnings, w.run.Lanes = w.redactSlice(run.Warnings), slices.Clone(run.Lanes)
	w.redactTexts(&w.run.Lab, &w.run.Title, &w.run.Model)
	for i, lane := range run.Lanes {
		w.run.Lanes[i] = w.redactLane(lane)
	}
	w.appendEvent(Event{Type: "run", Status: string(Unfinished)})
	w.saveRun()
	return w, w.err
}

// writeIgnoreFile keeps runs out of git in a project that never ran `wizard lab init`.
func writeIgnoreFile(projectDir string) error {
	root, err := openSubdirectory(projectDir, true, manifest.IgnoredDir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // nothing is buffered
	if _, err := root.Lstat(".gitignore"); err == nil {
		return nil
	}
	return root.WriteFile(".gitignore", []byte("*\n"), 0o666)
}

// redactTexts truncates after it redacts, so that no prefix of a secret remains.
func (w *Writer) redactTexts(texts ...*string) {
	const maxLength = 4000
	for _, text := range texts {
		if *text = w.redactor.Clean(*text); len(*text) > maxLength {
			*text = strings.ToValidUTF8((*text)[:maxLength], "") + "…"
		}
	}
}

func (w *Writer) redactSlice(texts []string) []string {
	texts = slices.Clone(texts)
	for i := range texts {
		w.redactTexts(&texts[i])
	}
	return texts
}

// redactLane returns a redacted copy that shares nothing with the running lane.
func (w *Writer) redactLane(lane Lane) Lane {
	w.redactTexts(&lane.Title, &lane.Persona, &lane.Goal, &lane.Message)
	lane.PageErrors, lane.Privacy.Leaks, lane.Steps = w.redactSlice(lane.PageErrors), w.redactSlice(lane.Privacy.Leaks), slices.Clone(lane.Steps)
	for i := range lane.Steps {
		step := &lane.Steps[i]
		w.redactTexts(&step.Label, &step.Message, &step.Remark, &step.URL)
		step.Checks, step.SDKEvents = slices.Clone(step.Checks), slices.Clone(step.SDKEvents)
		for j := range step.Checks {
			w.redactTexts(&step.Checks[j].Expected)
		}
		for j := range step.SDKEvents {
			w.redactTexts(&step.SDKEvents[j].Name)
		}
	}
	return lane
}

func (w *Writer) writeFile(name string, data []byte) {
	w.err, w.digests[name] = cmp.Or(w.err, w.WriteFile(name, data)), ComputeDigest(data)
}

func (w *Writer) writeJSON(name string, document any) {
	data, err := json.MarshalIndent(document, "", "  ")
	w.err = cmp.Or(w.err, err)
	w.writeFile(name, append(data, '\n'))
}

func (w *Writer) saveRun() { w.writeJSON(RunFile, w.run) }

func (w *Writer) appendEvent(event Event) {
	event.Version, event.At = Version, time.Now().UTC()
	line, _ := json.Marshal(event) // every field is encodable
	line = append(line, '\n')
	w.events = append(w.events, line...)
	file, err := w.root.OpenFile(EventsFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err == nil {
		_, err = file.Write(line)
		err = cmp.Or(err, file.Close())
	}
	w.err = cmp.Or(w.err, err)
}

// SetTarget records the app's URL.
func (w *Writer) SetTarget(appURL string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.run.Target = w.redactor.Clean(appURL)
	w.saveRun()
}

// AddWarning appends a warning to the run.
func (w *Writer) AddWarning(warning string) {
	w.redactTexts(&warning)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.run.Warnings = append(w.run.Warnings, warning)
	w.saveRun()
}

// UpdateLane stores the current state of a lane.
func (w *Writer) UpdateLane(lane Lane) {
	lane = w.redactLane(lane)
	w.mu.Lock()
	defer w.mu.Unlock()
	stored := &w.run.Lanes[slices.IndexFunc(w.run.Lanes, func(other Lane) bool { return other.ID == lane.ID })]
	for i, step := range lane.Steps {
		if i >= len(stored.Steps) || stored.Steps[i].Status != step.Status {
			w.appendEvent(Event{Type: "step", Lane: lane.ID, Step: i + 1, Status: string(step.Status)})
		}
	}
	if stored.Status != lane.Status {
		w.appendEvent(Event{Type: "lane", Lane: lane.ID, Status: string(lane.Status)})
	}
	*stored = lane
	w.saveRun()
}

// SaveScreenshot stores a step's screenshot as the policy allows. It returns the file's name, or "" if there is none.
func (w *Writer) SaveScreenshot(lane string, step int, screenshot []byte) string {
	switch w.run.Screenshots { // never changes
	case "none":
		screenshot = nil
	case "blurred":
		screenshot = blurScreenshot(screenshot)
	}
	if len(screenshot) == 0 {
		return ""
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	name := fmt.Sprintf("screenshots/%s-%03d.png", lane, step)
	w.writeFile(name, screenshot)
	return name
}

// Finish sets the run's verdict and, if there is a price, its cost. The lanes must have ended.
func (w *Writer) Finish(price *manifest.Price) Run {
	w.run.Verdict, w.run.FinishedAt = w.run.ComputeVerdict(), time.Now().UTC()
	if price != nil && w.run.ComputeCost(*price) > 0 {
		w.run.Cost = &Cost{w.run.ComputeCost(*price), *price}
	}
	w.appendEvent(Event{Type: "run", Status: string(w.run.Verdict)})
	w.saveRun()
	return w.run
}

// Seal adds the files that are derived from the finished run, and then the checksums.
func (w *Writer) Seal(review any, reviewText string, observer []byte) error {
	w.writeJSON(ReviewFile, review)
	w.writeFile(ReviewTextFile, []byte(reviewText))
	w.writeFile(ObserverFile, observer)
	w.digests[EventsFile] = ComputeDigest(w.events)
	w.writeJSON(ChecksumsFile, Checksums{Version, w.digests})
	w.err = cmp.Or(w.err, w.lock.Close(), w.root.Remove(lockFile))
	if w.err != nil {
		return fmt.Errorf("writing %s: %w; check that the disk has free space", w.GetPath(""), w.err)
	}
	return nil
}
