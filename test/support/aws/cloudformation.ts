import { isDeepStrictEqual } from 'node:util';
import type { Region } from './model';
import { AwsError, type Call, parseForm, queryReply, refuseIf, type Reply } from './protocol';

export interface StackRecord {
  readonly name: string;
  readonly tags: Record<string, string>;
  /** By logical id. */
  readonly physicalIds: Record<string, string>;
  readonly exports: string[];
  template: { Resources: Record<string, any> };
  status: string;
  isProtected: boolean;
  /** The logical ids of the resources that went with the stack. */
  deleted?: string[];
}

const INVALID = 'ValidationError';

const idOf = ({ name }: StackRecord, region: Region) => region.arn('cloudformation', `stack/${name}/0`);

const existing = ({ account }: Region) => account.stacks.filter(({ deleted }) => !deleted);

const describe = (stack: StackRecord, region: Region) => ({
  StackName: stack.name,
  StackId: idOf(stack, region),
  StackStatus: stack.status,
  Tags: Object.entries(stack.tags).map(([Key, Value]) => ({ Key, Value })),
  Outputs: stack.exports.map((ExportName) => ({ ExportName })),
});

const ACTIONS: Record<string, (stack: StackRecord, input: any, region: Region) => object | void> = {
  DescribeStacks: (stack, _, region) => ({
    Stacks: (stack ? [stack] : existing(region)).map((each) => describe(each, region)),
  }),
  GetTemplate: ({ template }) => ({ TemplateBody: JSON.stringify(template) }),
  ListStackResources: ({ template, physicalIds }) => ({
    StackResourceSummaries: Object.entries(template.Resources).map(([id, { Type }]) => ({
      LogicalResourceId: id,
      PhysicalResourceId: physicalIds[id],
      ResourceType: Type,
    })),
  }),
  UpdateStack: (stack, { TemplateBody, Capabilities }) => {
    const template = JSON.parse(TemplateBody);
    refuseIf(!stack.status.endsWith('_COMPLETE'), INVALID, `Stack is in ${stack.status} state and can not be updated.`);
    refuseIf(isDeepStrictEqual(template, stack.template), INVALID, 'No updates are to be performed.');
    refuseIf(TemplateBody.includes('AWS::IAM::') && !Capabilities, 'InsufficientCapabilitiesException', 'Requires IAM');
    Object.assign(stack, { template, status: 'UPDATE_COMPLETE' });
  },
  UpdateTerminationProtection: (stack, input) =>
    void (stack.isProtected = input.EnableTerminationProtection === 'true'),
  DeleteStack: (stack, _, region) => {
    refuseIf(
      stack.isProtected,
      INVALID,
      `Stack [${stack.name}] cannot be deleted while TerminationProtection is enabled`,
    );
    const imports = ({ template }: StackRecord) =>
      stack.exports.some((name) => JSON.stringify(template).includes(name));
    refuseIf(existing(region).some(imports), INVALID, `An export of ${stack.name} cannot be deleted as it is in use`);
    const { Resources } = stack.template;
    stack.deleted = Object.keys(Resources).filter((id) => Resources[id].DeletionPolicy !== 'Retain');
    stack.status = 'DELETE_COMPLETE';
  },
};

/** Keeps templates and records what a deletion would take with it, but makes and deletes no resource. */
export function serveCloudFormation({ body }: Call, region: Region): Reply {
  const { Action, StackName, ...input } = parseForm(body);
  if (!ACTIONS[Action]) throw new AwsError('InvalidAction', `The proxy does not serve cloudformation:${Action}`);
  const stack = region.account.stacks.find((each) => idOf(each, region) === StackName);
  refuseIf(StackName && !stack, INVALID, `Stack with id ${StackName} does not exist`);
  return queryReply(Action, ACTIONS[Action](stack!, input, region) ?? {});
}
