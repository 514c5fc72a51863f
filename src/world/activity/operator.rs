//! The operator, who previews each edit and then makes it.

use std::any::Any;

use crate::activity::{ActivityCall, ActivityRefusal, Edit};
use crate::events::activity::Exchange;
use crate::events::{ActivityEvent, Digest, text};
use crate::world::{Answer, Behaviour, Player};

/// What a step of the plan tells the operator.
pub(super) enum Instruction {
    Edit {
        edit: Edit,
        confirm_end: bool,
    },
    /// Sets the merge date to the time of the step.
    MergeNow {
        confirm_end: bool,
    },
}

#[derive(Default)]
pub(super) struct Operator {
    /// The edits whose previews are on their way.
    waiting: Vec<ActivityCall>,
}

impl Behaviour for Operator {
    fn instructed(&mut self, instruction: &dyn Any, operator: &mut Player<'_>) {
        let (edit, confirm_end) = match instruction.downcast_ref() {
            Some(&Instruction::Edit { ref edit, confirm_end }) => (edit.clone(), confirm_end),
            Some(&Instruction::MergeNow { confirm_end }) => {
                (Edit::SetMerge { merged: operator.now() }, confirm_end)
            }
            None => return,
        };
        let key = text!("{:x}", Digest::of(&(operator.now(), &edit)));
        operator.insist(ActivityCall::Preview { edit: edit.clone() });
        self.waiting.push(ActivityCall::Edit { key, edit, confirm_end });
    }

    fn answered(&mut self, answer: Answer, operator: &mut Player<'_>) {
        let sent = answer.sent;
        let (call, outcome) = answer.open::<ActivityCall>();
        if outcome == Err(ActivityRefusal::CatchingUp) {
            return operator.insist(call);
        }
        if let ActivityCall::Preview { edit: previewed } = &call {
            let same =
                |call: &_| matches!(call, ActivityCall::Edit { edit, .. } if edit == previewed);
            let place = self.waiting.iter().position(same).expect("each preview has its edit");
            operator.insist(self.waiting.remove(place));
        }
        operator.emit(ActivityEvent::from(Exchange { sent, call, outcome }));
    }
}
