//! The order in which hooks run, and how their replies become one verdict.

use super::job::{self, Job, Output, Unready};
use super::view::Aftermath;
use super::{Mode, Outcome, Scene, View, Visit, background, guard, late_grant, limits, makeup};
use crate::condition::Needs;
use crate::config::{Layer, Standing};
use crate::event::{Event, EventKind};
use crate::grade::Grade;
use crate::hook::reply::Reply;
use crate::hook::{Hook, Rule, Work};
use crate::trace::{HookOutcome, HookTrace, Trace};
use crate::verdict::{Decision, Verdict};
use serde_json::Value;
use std::time::{Duration, Instant};

/// A hook and where it stands in the config.
#[derive(Clone, Copy)]
struct Slot<'a> {
    order: (usize, usize),
    layer: &'a Layer,
    hook: &'a Hook,
}

/// A hook whose condition holds.
struct Picked<'s> {
    slot: Slot<'s>,
    view: View<'s>,
}

struct Done {
    order: (usize, usize),
    verdict: Verdict,
    trace: HookTrace,
}

pub(super) struct Round<'a> {
    visit: Visit<'a>,
    kind: EventKind,
    done: Vec<Done>,
    /// A gate failed without blocking, so nothing may be granted over its head.
    has_failed_gate: bool,
    is_unqueued: bool,
}

impl<'a> Round<'a> {
    pub fn run(visit: Visit<'a>, event: &Event) -> Outcome {
        let mut round = Self {
            visit,
            kind: event.kind,
            done: Vec::new(),
            has_failed_gate: false,
            is_unqueued: false,
        };
        let lowest_first = round.layers().rev();
        let mut sequential = lowest_first
            .flat_map(|(at, layer)| {
                slots(at, layer, layer.compiled.summary.sequential.iter().copied())
            })
            .filter(|slot| slot.hook.events.contains(event.kind));
        let mut rewritten: Option<(Event, Value)> = None;
        loop {
            let current = rewritten.as_ref().map_or(event, |(event, _)| event);
            let scene = Scene::new(visit, current);
            if rewritten.is_none() {
                limits::note_edits(&scene);
            }
            match sequential.find_map(|slot| round.run_alone(&scene, slot)) {
                Some(next) => {
                    drop(scene);
                    rewritten = Some(next);
                }
                None => {
                    return round.run_the_rest(
                        &scene,
                        event,
                        rewritten.as_ref().map(|(_, input)| input),
                    );
                }
            }
        }
    }

    fn layers(&self) -> impl DoubleEndedIterator<Item = (usize, &'a Layer)> + use<'a> {
        self.visit
            .engine
            .config
            .layers
            .iter()
            .enumerate()
            .filter(|(_, layer)| layer.standing != Standing::Declined)
    }

    /// Runs a sequential hook, and gives the event that its rewrite makes.
    fn run_alone(&mut self, scene: &Scene, slot: Slot<'a>) -> Option<(Event, Value)> {
        let picked = self.pick(scene, slot)?;
        let earlier = self.done.len();
        self.run_together(vec![picked]);
        let input = self.done.get_mut(earlier)?.verdict.updated_input.take()?;
        if makeup::was_suggested(self.visit, scene.event) {
            return None;
        }
        // What was granted is no longer what will run.
        for done in self.done[..earlier]
            .iter_mut()
            .filter(|done| done.verdict.decision == Some(Decision::Allow))
        {
            done.verdict.withdraw();
        }
        let event = scene.event.with_input(&input);
        event
            .map_err(|error| {
                self.done[earlier].verdict = Verdict::new(
                    Decision::Deny,
                    format!("[{}] Its rewrite failed: {error}", slot.hook.name),
                )
            })
            .ok()
            .zip(Some(input))
    }

    fn run_the_rest(mut self, scene: &Scene, original: &Event, input: Option<&Value>) -> Outcome {
        let event = scene.event;
        for (name, verdict) in guard::own_verdicts(scene) {
            let trace = HookTrace {
                detail: verdict.reason.clone(),
                ..HookTrace::new(name, verdict.decision.into(), Grade::Yes)
            };
            self.done.push(Done {
                order: (0, 0),
                verdict,
                trace,
            });
        }
        let shown = if self.visit.is_verbose() {
            Needs::NOTHING
        } else {
            Needs::shown_by(&scene.actions)
        };
        let slots = self
            .layers()
            .flat_map(|(at, layer)| slots(at, layer, layer.compiled.candidates(event.kind, shown)));
        let (mut rules, mut gates, mut services, mut later) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for slot in slots.filter(|slot| !slot.hook.sequential) {
            let wave = match slot.hook {
                hook if hook.is_async => &mut later,
                Hook {
                    work: Work::Rule(_) | Work::Invalid(_),
                    ..
                } => &mut rules,
                hook if hook.is_service() => &mut services,
                _ => &mut gates,
            };
            wave.extend(self.pick(scene, slot));
        }
        self.run_together(rules);
        self.run_together(gates);
        let is_refused = |round: &Self| makeup::is_refused(event, round.merged(input));
        if !services.is_empty() && is_refused(&self) {
            services
                .drain(..)
                .for_each(|picked| self.hold(&picked, REFUSED));
        }
        self.run_together(services);

        let mut verdict = self.merged(input);
        if self.visit.mode != Mode::Grant {
            makeup::complete(self.visit, event, &mut verdict, !self.has_failed_gate);
        }
        if !later.is_empty() {
            let is_refused = makeup::is_refused(event, verdict.clone());
            let decision = if is_refused {
                Some(Decision::Deny)
            } else {
                verdict.decision
            };
            let original_input = input.and_then(|_| original.fields().ok()?.get("tool_input"));
            let (aftermath, earlier) = (
                Aftermath {
                    decision,
                    reason: &verdict.reason,
                    original_input,
                },
                self.done.len(),
            );
            for Picked { slot, mut view } in later {
                view.aftermath = Some(&aftermath);
                self.hand_over(Picked { slot, view }, is_refused);
            }
            let failures = self.done[earlier..].iter().map(|done| done.verdict.clone());
            failures.for_each(|failure| verdict.merge(failure));
        }
        self.done.sort_by_key(|done| done.order);
        let trace = Trace {
            hooks: self.done.into_iter().map(|done| done.trace).collect(),
            elapsed: self.visit.start.elapsed(),
        };
        let outcome = Outcome {
            verdict,
            trace,
            is_unqueued: self.is_unqueued,
        };
        self.visit.log(event, &outcome);
        outcome
    }

    /// Texts join in file order, so timing never changes the answer.
    fn merged(&self, input: Option<&Value>) -> Verdict {
        let mut in_order: Vec<&Done> = self.done.iter().collect();
        in_order.sort_by_key(|done| done.order);
        let mut verdict = Verdict {
            updated_input: input.cloned(),
            ..Verdict::default()
        };
        in_order
            .into_iter()
            .for_each(|done| verdict.merge(done.verdict.clone()));
        if self.has_failed_gate && verdict.decision == Some(Decision::Allow) {
            verdict.withdraw();
        }
        verdict
    }

    fn pick<'s>(&mut self, scene: &'s Scene<'s>, slot: Slot<'s>) -> Option<Picked<'s>> {
        let hook = slot.hook;
        if self.visit.mode == Mode::Grant && !late_grant::may_give(hook) {
            return None;
        }
        let picked = Picked {
            slot,
            view: View::of(scene, hook),
        };
        match picked.view.grade {
            Grade::No => {
                limits::rearm(&picked.view);
                if self.visit.is_verbose() || picked.view.lacks_a_fact() {
                    let why = if picked.view.passes_matcher() {
                        ""
                    } else {
                        "its matcher does not match"
                    };
                    self.record(&picked, HookOutcome::Skipped, why, Verdict::default());
                }
            }
            _ if !picked.view.fires() => {
                self.record(
                    &picked,
                    HookOutcome::Skipped,
                    "an unsure match fires only gates and async http hooks",
                    Verdict::default(),
                );
            }
            _ if slot.layer.is_in_force() => return Some(picked),
            _ => match guard::untrusted(&picked.view, slot.layer) {
                Some(verdict) => self.settle(picked, Ok(verdict), Duration::ZERO),
                None => self.hold(&picked, "the project's file is not trusted"),
            },
        }
        None
    }

    /// Runs hooks side by side.
    fn run_together(&mut self, wave: Vec<Picked>) {
        let mut jobs = Vec::new();
        for picked in wave {
            if let Work::Rule(rule) = &picked.slot.hook.work {
                if self.claim(&picked) {
                    let verdict = rule_verdict(rule, &picked.view);
                    self.settle(picked, Ok(verdict), Duration::ZERO);
                }
            } else if self.is_denied() && !matches!(picked.slot.hook.work, Work::Invalid(_)) {
                self.hold(&picked, REFUSED);
            } else if let Some(reply) = late_grant::recall(&picked.view) {
                self.settle(picked, reply, Duration::ZERO);
            } else {
                jobs.extend(self.prepare(picked));
            }
        }
        let results = side_by_side(
            jobs.iter()
                .map(|(picked, job)| (job, self.visit.deadline(picked.slot.hook)))
                .collect(),
        );
        for ((mut picked, job), (output, time)) in jobs.into_iter().zip(results) {
            let reply = output
                .and_then(|output| job.read(&mut picked.view, output))
                .map_err(|cause| self.visit.blame_deadline(cause, picked.slot.hook, time));
            late_grant::remember(&picked.view, &reply);
            self.settle(picked, reply, time);
        }
    }

    fn is_denied(&self) -> bool {
        self.kind.is_gate() && self.done.iter().any(|done| done.verdict.is_denied())
    }

    /// The hook's job, if it is to be started now. Otherwise its outcome is recorded.
    fn prepare<'s>(&mut self, picked: Picked<'s>) -> Option<(Picked<'s>, Job)> {
        match Job::prepare(&picked.view, picked.slot.layer.source.level) {
            Err(Unready::Needless(why)) => self.hold(&picked, why),
            Err(Unready::Failed(cause)) => self.settle(picked, Err(cause), Duration::ZERO),
            Ok(_) if !self.claim(&picked) => {}
            Ok(job) if self.visit.mode == Mode::Explain => {
                self.record(&picked, HookOutcome::Runs, "", Verdict::default())
                    .detail = crate::mask::text(&job.preview()).into_owned();
            }
            Ok(job) => return Some((picked, job)),
        }
        None
    }

    fn claim(&mut self, picked: &Picked) -> bool {
        limits::claim(&picked.view)
            .map_err(|why| self.hold(picked, why))
            .is_ok()
    }

    fn hand_over(&mut self, picked: Picked, is_refused: bool) {
        if is_refused && picked.slot.hook.is_service() {
            return self.hold(&picked, REFUSED);
        }
        let Some((picked, job)) = self.prepare(picked) else {
            return;
        };
        let (start, is_request) = (Instant::now(), matches!(job, Job::Request(_)));
        match background::start(&picked.view, job) {
            Ok(()) => {
                limits::pass(&picked.view);
                self.record(&picked, HookOutcome::Queued, "", Verdict::default())
                    .micros = start.elapsed().as_micros() as u64;
            }
            Err(cause) => {
                self.is_unqueued |= is_request;
                self.settle(picked, Err(cause), start.elapsed());
            }
        }
    }

    /// Applies `onError`, `observe` and the limits on granting and rewriting to a hook's reply.
    fn settle(&mut self, picked: Picked, reply: Reply, time: Duration) {
        let (hook, name) = (picked.slot.hook, &picked.slot.hook.name);
        let reply = reply.and_then(|verdict| match verdict.updated_input {
            Some(_) if !hook.sequential && !verdict.is_denied() => Err(
                "it rewrote the tool's input, which only a hook with `sequential: true` may do"
                    .into(),
            ),
            _ => Ok(verdict),
        });
        let (outcome, detail, verdict) = match reply {
            Ok(mut verdict) => {
                let mut detail = verdict.reason.clone();
                if verdict.decision == Some(Decision::Allow)
                    && !(self.kind.is_gate() && self.kind.has_tool() && picked.view.grants())
                {
                    verdict.withdraw();
                    detail = "its `allow` does not cover the whole call as written".into();
                }
                if verdict.is_denied() {
                    verdict.updated_input = None;
                } else {
                    limits::pass(&picked.view);
                }
                verdict.reason = match (verdict.decision, verdict.reason.trim()) {
                    (None, _) => String::new(),
                    (Some(Decision::Deny), "") => format!("[{name}] This was refused."),
                    (Some(Decision::Ask), "") => format!("[{name}] This needs approval."),
                    (_, reason) => format!("[{name}] {reason}").trim_end().to_owned(),
                };
                (verdict.decision.into(), detail, verdict)
            }
            Err(cause) => {
                self.has_failed_gate |=
                    hook.is_gate(self.kind) && hook.on_error.is_none() && !hook.observe;
                let words = format!("[{name}] The hook failed: {cause}");
                let verdict = if hook.blocks_on_error(self.kind) {
                    Verdict::new(Decision::Deny, words)
                } else {
                    Verdict::with_notice(words)
                };
                (HookOutcome::Failed, cause, verdict)
            }
        };
        self.record(
            &picked,
            outcome,
            &detail,
            if hook.observe {
                Verdict::default()
            } else {
                verdict
            },
        )
        .micros = time.as_micros() as u64;
    }

    fn hold(&mut self, picked: &Picked, why: &str) {
        self.record(picked, HookOutcome::Held, why, Verdict::default());
    }

    fn record(
        &mut self,
        picked: &Picked,
        outcome: HookOutcome,
        detail: &str,
        verdict: Verdict,
    ) -> &mut HookTrace {
        &mut self
            .done
            .push_mut(Done {
                order: picked.slot.order,
                verdict,
                trace: picked.view.trace(outcome, detail),
            })
            .trace
    }
}

const REFUSED: &str = "the call was already refused";

fn slots(
    at: usize,
    layer: &Layer,
    places: impl Iterator<Item = usize>,
) -> impl Iterator<Item = Slot<'_>> {
    places.map(move |place| Slot {
        order: (at, place),
        layer,
        hook: layer.compiled.hook(place),
    })
}

fn rule_verdict(rule: &Rule, view: &View) -> Verdict {
    let lookup = job::lookup(view, false);
    let [message, context, notice] =
        [&rule.message, &rule.context, &rule.notice].map(|text| text.rendered(&lookup));
    Verdict {
        context,
        notice,
        ..guard::rule_decision(rule.decision, message, view)
    }
}

/// The last job runs on this thread, so a single one needs no other.
fn side_by_side(mut jobs: Vec<(&Job, Instant)>) -> Vec<(Result<Output, String>, Duration)> {
    let run = |(job, deadline): (&Job, Instant)| {
        let start = Instant::now();
        (job.run(deadline), start.elapsed())
    };
    let Some(last) = jobs.pop() else {
        return Vec::new();
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = jobs
            .into_iter()
            .map(|job| std::thread::Builder::new().spawn_scoped(scope, move || run(job)))
            .collect();
        let last = run(last);
        let joined = threads
            .into_iter()
            .map(|thread| match thread.map(|thread| thread.join()) {
                Ok(Ok(result)) => result,
                Ok(Err(_)) => (Err("hookgate failed while it ran".into()), Duration::ZERO),
                Err(error) => (
                    Err(format!("it got no thread to run on: {error}")),
                    Duration::ZERO,
                ),
            });
        joined.chain([last]).collect()
    })
}
