import type { Region } from './model';
import { type Call, jsonReply, type Reply } from './protocol';

/**
 * Gives a queue a URL of the form that the provider can import, and says that one just deleted was gone already,
 * or the provider watches it for 45 seconds.
 */
export async function serveSqs(call: Call, { account, region }: Region): Promise<Reply> {
  const reply = await account.moto.forward(call);
  if (call.headers['x-amz-target'] !== 'AmazonSQS.DeleteQueue' || reply.status !== 200) {
    const origin = /(?<="QueueUrl": ?")http:\/\/[^/]+/;
    return { ...reply, body: reply.body.replace(origin, `https://sqs.${region}.localhost`) };
  }
  const gone = jsonReply({ __type: 'com.amazonaws.sqs#QueueDoesNotExist', message: 'The queue does not exist' }, 400);
  return {
    ...gone,
    headers: { ...gone.headers, 'x-amzn-query-error': 'AWS.SimpleQueueService.NonExistentQueue;Sender' },
  };
}
