package evidence

import (
	"testing"

	"github.com/example/hbwizard/internal/lab/bundle"
)

func TestCurrentStepReplacesAPlannedStepOrIsAppended(t *testing.T) {
	recorder := &Recorder{Lane: &bundle.Lane{Steps: []bundle.Step{{Label: "planned"}}}}
	for _, label := range []string{"scripted", "from the model"} {
		recorder.setCurrentStep(bundle.Step{Label: label, Status: bundle.Running})
		recorder.setCurrentStep(bundle.Step{Label: label, Status: bundle.Passed})
		recorder.stepCount++
	}
	if steps := recorder.Lane.Steps; len(steps) != 2 || steps[0].Label != "scripted" || steps[1].Status != bundle.Passed {
		t.Errorf("expected two passed steps, got %+v", steps)
	}
}
