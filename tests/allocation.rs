//! The evaluation thread neither allocates nor frees. A binary of its own, because it replaces the allocator.

#[allow(dead_code, unused_imports, reason = "shared with the product tests")]
#[path = "product/support/mod.rs"]
mod support;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use facewire::{Bridge, Build, Config, CurveNode, CurveSet, Node, NodeType, Registry, Request, SettingError, Step};
use rosc::OscType::Float;
use support::live_link::{HEAD_YAW, JAW_OPEN};
use support::net::{eventually, free_address};
use support::osc::{self, bundle, message, vmc_bone};
use support::{Phone, Sender, Tap, input, output};

thread_local! {
    /// Where this thread's use of the heap is counted, if anywhere.
    static COUNTER: Cell<Option<&'static AtomicUsize>> = const { Cell::new(None) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count() {
    if let Some(counter) = COUNTER.get() {
        counter.fetch_add(1, SeqCst);
    }
}

// SAFETY: every call is passed on to the system's allocator. The provided methods go through these two.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count();
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count();
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// What one test sees of its bridge's evaluation thread.
struct Tally {
    heap_calls: AtomicUsize,
    steps: AtomicUsize,
}

impl Tally {
    const fn new() -> Self {
        Self { heap_calls: AtomicUsize::new(0), steps: AtomicUsize::new(0) }
    }
}

static CLEAN: Tally = Tally::new();
static CONTROL: Tally = Tally::new();

/// Starts the count on the thread that runs it, from the very first frame.
struct Probe {
    tally: &'static Tally,
    allocates: bool,
}

#[derive(serde::Deserialize)]
struct ProbeSettings {
    allocates: bool,
}

impl NodeType for Probe {
    const NAME: &str = "probe";
    const TITLE: &str = "Probe";
    const DESCRIPTION: &str = "Counts its thread's use of the heap.";
    const CATEGORY: &str = "Tests";
    type Settings = ProbeSettings;

    fn build(ProbeSettings { allocates }: ProbeSettings, _: &mut Build<'_>) -> Result<Self, SettingError> {
        Ok(Self { tally: if allocates { &CONTROL } else { &CLEAN }, allocates })
    }
}

impl Node for Probe {
    fn debug(&self, line: &mut dyn fmt::Write) -> fmt::Result {
        write!(line, "{} steps", self.tally.steps.load(SeqCst))
    }
}

impl CurveNode for Probe {
    fn process(&mut self, _: &mut CurveSet, _: &Step<'_>) {
        assert_eq!(std::thread::current().name(), Some("facewire-eval"));
        COUNTER.set(Some(&self.tally.heap_calls));
        if self.allocates {
            std::hint::black_box(Box::new(1_u8));
        }
        self.tally.steps.fetch_add(1, SeqCst);
    }
}

/// A bridge with every input, every output and every mode of the modify node, and a tracker on each input.
struct Stage {
    bridge: Bridge,
    config: String,
    phone: Phone,
    osc: Sender,
    vmc: Sender,
    json: Tap,
    others: [Tap; 7],
    round: u32,
}

impl Stage {
    fn new(allocates: bool) -> Self {
        let (json, others) = (Tap::new(), [(); 7].map(|()| Tap::new()));
        let asked = free_address();
        let config = [
            input("phone", "live-link-face"),
            input("osc", "osc"),
            input("vmc", "vmc"),
            format!(
                "[[performer]]
                name = 'main'
                inputs = ['phone', 'osc', 'vmc']
                curve_node = [
                    {{ type = 'probe', allocates = {allocates} }},
                    {{ type = 'modify-curve', mode = 'weighted-moving-average', alpha = 0.5, reference_rate = 60 }},
                    {{ type = 'modify-curve', mode = 'scale', values = {{ '@mouth' = 1.2 }} }},
                    {{ type = 'modify-curve', mode = 'remap-curve', values = {{ 'brow*' = 0.1 }} }},
                    {{ type = 'modify-curve', mode = 'add', from = 'osc' }},
                    {{ type = 'modify-curve', mode = 'blend', values = {{ cheekPuff = 0.5, unheardOf = 1 }} }},
                ]
                pose_node = [
                    {{ type = 'set-bone', bone = 'jaw', rotation = [20, 0, 0], curve = 'jawOpen' }},
                    {{ type = 'two-bone-ik', bone = 'rightHand', target = 'head', alpha = 0.5 }},
                    {{ type = 'look-at', bone = 'neck', target = [1, 1, 1] }},
                    {{ type = 'spring', bones = ['spine'], descendants = true }},
                ]
                reaction = [
                    {{ name = 'hit', clip = 'builtin:nod', play_rate = 8, then = 'recover', notifies = [{{ at = 0.1, name = 'ouch' }}] }},
                    {{ name = 'recover', clip = 'builtin:nod', blend = 'override', loop = true, bones = ['spine'] }},
                    {{ name = 'sway', clip = 'builtin:nod', loop = true, weight_curve = 'swaying', retrigger = 'ignore' }},
                ]\n"
            ),
            output("json", &json),
            output("live-link-face", &others[0]) + "every_frame = true\n",
            output("vmc", &others[1]),
            output("osc", &others[2]),
            output("vrchat", &others[2]),
            output("vmc", &others[3]) + "mirror = true\ncurves = ['!@brows']\ngain = { '@mouth' = 2 }\ndelay = 0.02\n",
            output("json", &others[4]) + "rename = { jawOpen = 'Jaw', happy = 'Glad' }\nmax_rate = 30\ndelay = 0.01\n",
            format!("[[output]]\nprotocol = 'ifacialmocap'\nlisten = '{asked}'\nreply_port = {}\n", others[5].address().port()),
            output("unreal-json", &others[6]) + "schema = 'bones-and-curves'\n",
            format!("[[output]]\nprotocol = 'live-link-face'\nto = '{}'\n", free_address()),
            // The buffer sends every datagram and command the way that a recording does.
            "[record]\nbuffer = 60\n".into(),
        ];
        let mut registry = Registry::default();
        registry.add_curve_node::<Probe>();
        let bridge = Bridge::start(Config::parse(&config.concat(), &registry).unwrap()).unwrap();
        Sender::to(asked).send(b"iFacialMocap_sahuasouryya9218sauhuiayeta91555dy3719");
        let [phone, osc, vmc] = ["phone", "osc", "vmc"].map(|name| bridge.input_address(name).unwrap());
        let (phone, osc, vmc) = (Phone::new("iPhone", phone), Sender::to(osc), Sender::to(vmc));
        Self { bridge, config: config.concat(), phone, osc, vmc, json, others, round: 0 }
    }

    fn perform_until_playing(&mut self, reactions: &[&str]) {
        eventually(&format!("the layers {reactions:?}"), || {
            self.perform_until("a pose", |_| true);
            self.bridge.pose("main")?.layers().map(|(name, _)| name).eq(reactions.iter().copied()).then_some(())
        });
    }

    /// Sends from every tracker, with a few new names on the way, until a pose meets the condition.
    fn perform_until(&mut self, what: &str, condition: impl Fn(&serde_json::Value) -> bool) {
        eventually(what, || {
            self.round += 1;
            let wave = (self.round % 10) as f32 / 10.0;
            self.phone.send(&[(JAW_OPEN, wave), (HEAD_YAW, wave - 0.5)]);
            self.osc.send(&osc::encode(&message(&format!("/custom{}", self.round % 20), [Float(wave)])));
            self.vmc.send(&osc::encode(&bundle([
                vmc_bone("LeftHand", [-0.2, 0.0, 0.0], [0.0, 0.0, wave, 1.0]),
                message("/VMC/Ext/Blend/Val", ["Joy".into(), Float(1.0)]),
                message("/VMC/Thru/vendor/wave", ["hand".into(), Float(wave)]),
                message("/VMC/Ext/Blend/Apply", []),
            ])));
            let mut newest = self.json.receive();
            while let Some(newer) = self.json.receive_within(Duration::from_millis(1)) {
                newest = newer;
            }
            condition(&serde_json::from_slice(&newest).unwrap()).then_some(())
        });
    }
}

#[test]
fn the_evaluation_thread_leaves_the_heap_alone() {
    let mut stage = Stage::new(false);
    let assert_clean = |phase: &str| assert_eq!(CLEAN.heap_calls.load(SeqCst), 0, "heap calls during {phase}");

    for _ in 0..2 {
        stage.perform_until("all three inputs", |pose| {
            let curves = &pose["curves"];
            let is_happy = pose["expressions"]["happy"].as_f64() > Some(0.99);
            pose["tracking"] == true && curves["jawOpen"].is_number() && curves["custom0"].is_number() && is_happy
        });
        assert_clean("tracking");

        stage.bridge.request("main", &Request::SetCurve { name: "tongueOut".into(), value: 0.75 }).unwrap();
        stage.perform_until("the override", |pose| pose["curves"]["tongueOut"] == 0.75);
        stage.bridge.request("main", &Request::ReleaseCurve { name: "tongueOut".into() }).unwrap();
        stage.perform_until("its release", |pose| pose["curves"]["tongueOut"] == 0.0);
        assert_clean("commands");

        eventually("a copy of the pose", || stage.bridge.pose("main"));
        assert_clean("a request for the pose");

        let push = |name: &str| Request::Push { name: name.into(), options: Default::default() };
        let toggle = Request::Toggle { name: "sway".into() };
        for request in [toggle.clone(), push("sway"), push("hit"), push("hit")] {
            stage.bridge.request("main", &request).unwrap();
        }
        stage.json.json_where("the notify", |pose| pose.to_string().contains("ouch"));
        stage.perform_until_playing(&["sway", "recover"]);
        assert_clean("pushes, a refusal, a notify and a chain");

        let guest = input("guest", "osc") + &support::performer("guest", "guest");
        let with_guest = guest + &stage.config.replace("[[output]]", "[[output]]\nperformer = 'main'");
        let edited = stage.config.replace("1.2", "1.3").replace("['spine'] }", "['neck'] }");
        for config in [with_guest, edited, stage.config.clone()] {
            stage.bridge.reload_text(&config).unwrap();
            stage.perform_until("a tracked pose", |pose| pose["tracking"] == true);
            stage.perform_until_playing(&["sway", "recover"]);
        }
        assert_clean("reloads");

        for request in [Request::Pop { tag: None }, toggle, Request::Pop { tag: Some("hit".into()) }] {
            stage.bridge.request("main", &request).unwrap();
        }
        stage.perform_until_playing(&[]);
        assert_clean("pops");

        for _ in 0..500 {
            stage.phone.send(&[]);
        }
        stage.phone.send_no_face();
        stage.json.json_where("the fade to rest", |pose| {
            pose["tracking"] == false && pose["expressions"]["happy"].as_f64() < Some(0.01)
        });
        assert_clean("a burst and the loss of tracking");
    }
    assert!(CLEAN.steps.load(SeqCst) > 40, "the probe has run");
    for tap in &stage.others {
        tap.receive();
    }
}

#[test]
fn the_count_sees_a_node_that_allocates() {
    Stage::new(true).perform_until("a tracked pose", |pose| pose["tracking"] == true);
    assert!(CONTROL.heap_calls.load(SeqCst) >= 2, "one allocation and one free a step");
}
