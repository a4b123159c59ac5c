import type { components } from '@/api/schema'

type Schemas = components['schemas']

export type Curve = Schemas['Curve']
export type CurvePoint = Schemas['CurvePoint']
export type Graded = Schemas['Graded']
export type Proposal = Schemas['ProposalForm']
export type QuestionForm = Schemas['QuestionForm']
export type QuestionSet = Schemas['QuestionSet']
export type Rate = Schemas['Rate']
export type Report = Schemas['Report']
export type Result = Schemas['Result']
export type SetQuestion = Schemas['SetQuestion']
export type SetRun = Schemas['SetRun']
