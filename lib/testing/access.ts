// What the helpers of a control plane need of it.

/** How `plane.request` sends its body, and as whom. */
export interface RawRequestOptions {
  /** Default: `application/json`, or a merge patch for PATCH. */
  contentType?: string;
  /** Default: the administrator's. */
  token?: string;
}

/** The server's answer to `plane.request`. A refusal is an answer too, and is not thrown. */
export interface RawResponse<Body> {
  status: number;
  /** Parsed where the server sent JSON. */
  body: Body;
}

export interface PlaneAccess {
  readonly folder: string;
  request<Body>(
    method: string,
    urlPath: string,
    body?: unknown,
    options?: RawRequestOptions,
  ): Promise<RawResponse<Body>>;
  kubectl(args: string[], options?: { input?: string }): Promise<string>;
}
