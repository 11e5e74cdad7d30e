// Rules that AWS has for whatever it is sent see every resource as it is made, so no construct can forget one.
import type { IConstruct } from 'constructs';
import { Checks } from './checks';
import { Component } from './component';
import type { DataMap } from './data';
import { isDeclared } from './origin';
import type { Place } from './place';
import type { Resource } from './resource';
import { shared } from './shared';

/** A resource or data source, with the arguments that it was given. */
export interface Made {
  readonly resource: Resource;
  readonly config: DataMap;
  readonly place: Place;
}

/** The construct that a user knows the resource by. */
export function ownerOf({ resource, place }: Made): IConstruct {
  const { element } = resource;
  let owner = element.node.scope as IConstruct;
  while (!(owner instanceof Component) && owner !== place.stack) {
    owner = owner.node.scope as IConstruct;
  }
  return owner === place.stack ? (element.node.scope as IConstruct) : owner;
}

/** False if it is left out, or if only the plan can tell. Call it at synth. */
export function isSurelyMade({ resource }: Made): boolean {
  return resource.exists() === true && isDeclared(resource.element);
}

export function warnOf(made: Made, message: string): void {
  new Checks(ownerOf(made)).warnOnce(message);
}

/** The list that all of an app's resources share under a key. */
export function listInApp<T = Made>({ place }: Made, key: string): T[] {
  return shared(place.stack.node.root, key, () => []);
}
