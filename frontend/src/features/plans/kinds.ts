import { ClipboardPen, MessageCircleQuestionMark, Workflow, Wrench } from '@lucide/vue'

export const KIND_ICONS = { ask: MessageCircleQuestionMark, tool: Wrench, plan: Workflow, form: ClipboardPen }
