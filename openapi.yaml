openapi: 3.1.0
info:
  title: Stabcore
  description: 'How stable is a feature selection?


    Upload a data set, submit a job, poll it until it is `done`, and read its result.

    Errors are RFC 9457 problems.'
  version: 0.4.0
paths:
  /v1/datasets:
    post:
      tags:
      - datasets
      summary: Upload Dataset
      description: 'Store a file as a data set. A refused upload stores nothing.


        It also takes the body of `/v1/datasets/json`.'
      operationId: upload_dataset
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DatasetInfo'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: Bad Request
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: Unsupported Media Type
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/FileUpload'
      security:
      - key: []
      - {}
    get:
      tags:
      - datasets
      summary: List Datasets
      description: Newest first.
      operationId: list_datasets
      parameters:
      - name: page_size
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Page Size
        description: The most items to return.
      - name: page_token
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[0-9a-z_]{0,64}$
          - type: 'null'
          description: The `next_page_token` of the page before.
          title: Page Token
        description: The `next_page_token` of the page before.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_DatasetInfo_'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/datasets/json:
    post:
      tags:
      - datasets
      summary: Upload Values
      description: Store a data set that is given in full as JSON.
      operationId: upload_values
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/JsonUpload'
        required: true
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DatasetInfo'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: Bad Request
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: Unsupported Media Type
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/datasets/synthetic:
    post:
      tags:
      - datasets
      summary: Generate Dataset
      description: Generate a data set whose true features are known, and an independent test set.
      operationId: generate_dataset
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SyntheticSpec'
        required: true
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DatasetInfo'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: Bad Request
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: Unsupported Media Type
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/datasets/combined:
    post:
      tags:
      - datasets
      summary: Combine Datasets
      description: 'Store several data sets as the cohorts of a new one, on the features that all of them
        have.


        Features are matched by name, and the warnings list those that were left out.'
      operationId: combine_datasets
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Combination'
        required: true
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DatasetInfo'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: Bad Request
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: Unsupported Media Type
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/datasets/{dataset_id}/revisions:
    post:
      tags:
      - datasets
      summary: Revise Dataset
      description: 'Store a new data set, as uploading this one''s files with changed options would.


        An option that is omitted stays as it was. This data set and its jobs do not change.'
      operationId: revise_dataset
      parameters:
      - name: dataset_id
        in: path
        required: true
        schema:
          type: string
          title: Dataset Id
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Revision'
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DatasetInfo'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: Bad Request
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: Unsupported Media Type
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/datasets/{dataset_id}:
    get:
      tags:
      - datasets
      summary: Get Dataset
      description: The same description as the upload returned.
      operationId: get_dataset
      parameters:
      - name: dataset_id
        in: path
        required: true
        schema:
          type: string
          title: Dataset Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DatasetInfo'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
    delete:
      tags:
      - datasets
      summary: Delete Dataset
      description: Erase a data set, and the test set generated with it. Refused while a job refers to
        it.
      operationId: delete_dataset
      parameters:
      - name: dataset_id
        in: path
        required: true
        schema:
          type: string
          title: Dataset Id
      responses:
        '204':
          description: Successful Response
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs:
    post:
      tags:
      - jobs
      summary: Submit Job
      description: Queue a study. Whatever can be known to be wrong is a 422 here, not a failed job later.
      operationId: submit_job
      parameters:
      - name: dry_run
        in: query
        required: false
        schema:
          type: boolean
          description: Check the study and estimate its cost, but store nothing.
          default: false
          title: Dry Run
        description: Check the study and estimate its cost, but store nothing.
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Your name for this submission. Sent again, it returns the same job.
          title: Idempotency-Key
        description: Your name for this submission. Sent again, it returns the same job.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/JobRequest'
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          headers:
            Location:
              description: The job's address.
              schema:
                type: string
            Retry-After:
              description: Seconds until the next poll.
              schema:
                type: integer
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: The outcome of a dry run
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Estimate'
        '400':
          description: Bad Request
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: Unsupported Media Type
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
    get:
      tags:
      - jobs
      summary: List Jobs
      description: Newest first.
      operationId: list_jobs
      parameters:
      - name: page_size
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Page Size
        description: The most items to return.
      - name: page_token
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[0-9a-z_]{0,64}$
          - type: 'null'
          description: The `next_page_token` of the page before.
          title: Page Token
        description: The `next_page_token` of the page before.
      - name: status
        in: query
        required: false
        schema:
          type: array
          items:
            $ref: '#/components/schemas/JobStatus'
          maxItems: 32
          description: Only jobs with this status. Repeat it to allow several.
          default: []
          title: Status
        description: Only jobs with this status. Repeat it to allow several.
      - name: tag
        in: query
        required: false
        schema:
          type: array
          items:
            type: string
            maxLength: 321
            pattern: ^[^\x00]+:[^\x00]*$
          maxItems: 32
          description: Only jobs with this tag, as `name:value`. Repeat it to require several.
          examples:
          - - lims_batch:B-17
          default: []
          title: Tag
        description: Only jobs with this tag, as `name:value`. Repeat it to require several.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Job_'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}:
    get:
      tags:
      - jobs
      summary: Get Job
      description: Poll this until `done` is true.
      operationId: get_job
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
    delete:
      tags:
      - jobs
      summary: Delete Job
      description: Erase a job and all that it stored, stopping it first if need be.
      operationId: delete_job
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '204':
          description: Successful Response
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/webhook:
    get:
      tags:
      - jobs
      summary: Get Webhook
      description: Whether the job's webhook has been delivered, and if not, why.
      operationId: get_webhook
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookInfo'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/cancel:
    post:
      tags:
      - jobs
      summary: Cancel Job
      description: Stop a job. Safe to repeat; a job that is done stays as it is.
      operationId: cancel_job
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/tasks:
    get:
      tags:
      - tasks
      summary: List Tasks
      description: 'The training sets that the job''s outside selectors must run on, in random order.


        Some have a shuffled outcome, and nothing says which.'
      operationId: list_tasks
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      - name: page_size
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Page Size
        description: The most items to return.
      - name: page_token
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[0-9a-z_]{0,64}$
          - type: 'null'
          description: The `next_page_token` of the page before.
          title: Page Token
        description: The `next_page_token` of the page before.
      - name: selector
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 80
            pattern: ^[^\x00]*$
          - type: 'null'
          description: Only the tasks of this outside selector.
          title: Selector
        description: Only the tasks of this outside selector.
      - name: answered
        in: query
        required: false
        schema:
          anyOf:
          - type: boolean
          - type: 'null'
          description: False gives only the tasks that are still open.
          title: Answered
        description: False gives only the tasks that are still open.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Task_'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/tasks/{task_id}/data.csv:
    get:
      tags:
      - tasks
      summary: Download Task
      description: 'A row a sample: `sample`, the outcome, and then the preprocessed features.


        The outcome is `label`, `response`, or `time` and `event`. The ids hold in this file alone.'
      operationId: download_task
      parameters:
      - name: task_id
        in: path
        required: true
        schema:
          type: string
          title: Task Id
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '200':
          description: Successful Response
          content:
            text/csv:
              schema:
                type: string
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/tasks/{task_id}/answer:
    post:
      tags:
      - tasks
      summary: Answer Task
      description: 'Safe to repeat: the first answer stands. After the last one, the job is queued.'
      operationId: answer_task
      parameters:
      - name: task_id
        in: path
        required: true
        schema:
          type: string
          title: Task Id
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TaskAnswer'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Task'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: Bad Request
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: Unsupported Media Type
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/result:
    get:
      tags:
      - results
      summary: Get Result
      description: The figures as one flat table, with warnings and provenance.
      operationId: get_result
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Result'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/rankings:
    get:
      tags:
      - results
      summary: List Rankings
      description: Each selector's ranking on each replicate. Long rankings make for shorter pages.
      operationId: list_rankings
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      - name: page_size
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Page Size
        description: The most items to return.
      - name: page_token
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[0-9a-z_]{0,64}$
          - type: 'null'
          description: The `next_page_token` of the page before.
          title: Page Token
        description: The `next_page_token` of the page before.
      - name: selector
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: A selector's name. By default, all of them.
          examples:
          - f_statistic
          title: Selector
        description: A selector's name. By default, all of them.
      - name: replicate
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^([0-9]{1,9}|full)$
          - type: 'null'
          description: A number from 0, or `full` for the ranking on all samples. By default, all of them.
          examples:
          - full
          title: Replicate
        description: A number from 0, or `full` for the ranking on all samples. By default, all of them.
      - name: top
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            minimum: 1
          - type: 'null'
          description: Cut each ranking to this many features. By default, the whole ranking.
          examples:
          - 50
          title: Top
        description: Cut each ranking to this many features. By default, the whole ranking.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_RankingRecord_'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/replicates:
    get:
      tags:
      - results
      summary: List Replicates
      description: The samples that each replicate was trained and tested on.
      operationId: list_replicates
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      - name: page_size
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Page Size
        description: The most items to return.
      - name: page_token
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[0-9a-z_]{0,64}$
          - type: 'null'
          description: The `next_page_token` of the page before.
          title: Page Token
        description: The `next_page_token` of the page before.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ReplicateRecord_'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/features:
    get:
      tags:
      - results
      summary: List Features
      description: 'The features that a selector picks, the most often picked first.


        By default, for the recommended selector and k.'
      operationId: list_features
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      - name: page_size
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Page Size
        description: The most items to return.
      - name: page_token
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[0-9a-z_]{0,64}$
          - type: 'null'
          description: The `next_page_token` of the page before.
          title: Page Token
        description: The `next_page_token` of the page before.
      - name: selector
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: A selector's name. By default, the recommended one.
          examples:
          - f_statistic
          title: Selector
        description: A selector's name. By default, the recommended one.
      - name: k
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            minimum: 1
          - type: 'null'
          description: One of the job's `top_k`. By default, the recommended one.
          examples:
          - 10
          title: K
        description: One of the job's `top_k`. By default, the recommended one.
      - name: sample_size
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            minimum: 1
          - type: 'null'
          description: One of the job's `sample_sizes`. By default, the largest.
          title: Sample Size
        description: One of the job's `sample_sizes`. By default, the largest.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Shortlist'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/associations:
    get:
      tags:
      - results
      summary: List Associations
      description: Every tested feature, smallest p first.
      operationId: list_associations
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      - name: page_size
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Page Size
        description: The most items to return.
      - name: page_token
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[0-9a-z_]{0,64}$
          - type: 'null'
          description: The `next_page_token` of the page before.
          title: Page Token
        description: The `next_page_token` of the page before.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Association_'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/sets:
    get:
      tags:
      - results
      summary: List Sets
      description: The data set's sets of features, best first. Those that repeat a better one are under
        it.
      operationId: list_sets
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      - name: page_size
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Page Size
        description: The most items to return.
      - name: page_token
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[0-9a-z_]{0,64}$
          - type: 'null'
          description: The `next_page_token` of the page before.
          title: Page Token
        description: The `next_page_token` of the page before.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_SetRecord_'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/signature:
    get:
      tags:
      - results
      summary: Get Signature
      description: 'The model on the recommended list, fitted on all samples. It needs a signal.


        It is served from the moment that the job has its `answer`.'
      operationId: get_signature
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      - name: k
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            minimum: 1
          - type: 'null'
          description: One of the job's `top_k`; by default the recommended one.
          title: K
        description: One of the job's `top_k`; by default the recommended one.
      - name: list
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: One of the job's `lists`, in place of the recommended.
          title: List
        description: One of the job's `lists`, in place of the recommended.
      - name: site
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: A site that the signature has been transferred to.
          title: Site
        description: A site that the signature has been transferred to.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Signature'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/cohorts:
    get:
      tags:
      - results
      summary: List Cohorts
      description: How the recommended selector and k fare in each cohort, and each listed feature's effect.
      operationId: list_cohorts
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Cohorts'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/report:
    get:
      tags:
      - results
      summary: Get Report
      description: The answer in words and figures, as one HTML file that needs no network.
      operationId: get_report
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '200':
          description: Successful Response
          content:
            text/html:
              schema:
                type: string
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/paper.zip:
    get:
      tags:
      - results
      summary: Download Paper
      description: The report with its tables and figures, every discovery, the methods and a checklist.
      operationId: download_paper
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '200':
          description: Successful Response
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/metrics.csv:
    get:
      tags:
      - results
      summary: Download Metrics
      description: The result's `metrics`, for a spreadsheet.
      operationId: download_metrics
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '200':
          description: Successful Response
          content:
            text/csv:
              schema:
                type: string
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/features.csv:
    get:
      tags:
      - results
      summary: Download Features
      description: A shortlist, for a spreadsheet. By default, for the recommended selector and k.
      operationId: download_features
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      - name: selector
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: A selector's name. By default, the recommended one.
          examples:
          - f_statistic
          title: Selector
        description: A selector's name. By default, the recommended one.
      - name: k
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            minimum: 1
          - type: 'null'
          description: One of the job's `top_k`. By default, the recommended one.
          examples:
          - 10
          title: K
        description: One of the job's `top_k`. By default, the recommended one.
      - name: sample_size
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            minimum: 1
          - type: 'null'
          description: One of the job's `sample_sizes`. By default, the largest.
          title: Sample Size
        description: One of the job's `sample_sizes`. By default, the largest.
      responses:
        '200':
          description: Successful Response
          content:
            text/csv:
              schema:
                type: string
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/associations.csv:
    get:
      tags:
      - results
      summary: Download Associations
      description: Every tested feature, smallest p first, for a spreadsheet.
      operationId: download_associations
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '200':
          description: Successful Response
          content:
            text/csv:
              schema:
                type: string
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/sets.csv:
    get:
      tags:
      - results
      summary: Download Sets
      description: Every tested set, folded or not, for a spreadsheet.
      operationId: download_sets
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '200':
          description: Successful Response
          content:
            text/csv:
              schema:
                type: string
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/rankings.csv:
    get:
      tags:
      - results
      summary: Download Rankings
      description: A row for each selector, replicate and feature, read and sent one ranking at a time.
      operationId: download_rankings
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      - name: selector
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: A selector's name. By default, all of them.
          examples:
          - f_statistic
          title: Selector
        description: A selector's name. By default, all of them.
      - name: replicate
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^([0-9]{1,9}|full)$
          - type: 'null'
          description: A number from 0, or `full` for the ranking on all samples. By default, all of them.
          examples:
          - full
          title: Replicate
        description: A number from 0, or `full` for the ranking on all samples. By default, all of them.
      - name: top
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            minimum: 1
          - type: 'null'
          description: Cut each ranking to this many features. By default, the whole ranking.
          examples:
          - 50
          title: Top
        description: Cut each ranking to this many features. By default, the whole ranking.
      responses:
        '200':
          description: Successful Response
          content:
            text/csv:
              schema:
                type: string
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/predictions:
    post:
      tags:
      - results
      summary: Predict Samples
      description: 'Score new samples, in any format that an upload takes. Nothing is stored.


        Features are matched by name. A sample sheet in `annotations` may bring the covariates.'
      operationId: predict_samples
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      - name: k
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            minimum: 1
          - type: 'null'
          description: One of the job's `top_k`; by default the recommended one.
          title: K
        description: One of the job's `top_k`; by default the recommended one.
      - name: list
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: One of the job's `lists`, in place of the recommended.
          title: List
        description: One of the job's `lists`, in place of the recommended.
      - name: site
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: A site that the signature has been transferred to.
          title: Site
        description: A site that the signature has been transferred to.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/NewSamples'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Predictions'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: Bad Request
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/validation:
    post:
      tags:
      - results
      summary: Validate Signature
      description: Judge the signature on new samples whose outcome is known. Nothing is refitted or stored.
      operationId: validate_signature
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      - name: k
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            minimum: 1
          - type: 'null'
          description: One of the job's `top_k`; by default the recommended one.
          title: K
        description: One of the job's `top_k`; by default the recommended one.
      - name: list
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: One of the job's `lists`, in place of the recommended.
          title: List
        description: One of the job's `lists`, in place of the recommended.
      - name: site
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: A site that the signature has been transferred to.
          title: Site
        description: A site that the signature has been transferred to.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/KnownSamples'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Validation'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: Bad Request
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
    get:
      tags:
      - results
      summary: Get Held Out Validation
      description: The same figures on the study's held-out samples, with the size that a validation needs.
      operationId: get_held_out_validation
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Validation'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: Bad Request
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/sites:
    post:
      tags:
      - results
      summary: Transfer Signature
      description: 'Lock the signature for another site or platform, from one batch of eight samples or
        more.


        With no outcome known, the batch must hold every class. The samples are not stored. Add

        `?site=NAME` to `/signature`, `/predictions` and `/validation` to use it.'
      operationId: transfer_signature
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      - name: k
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            minimum: 1
          - type: 'null'
          description: One of the job's `top_k`; by default the recommended one.
          title: K
        description: One of the job's `top_k`; by default the recommended one.
      - name: list
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: One of the job's `lists`, in place of the recommended.
          title: List
        description: One of the job's `lists`, in place of the recommended.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SiteSamples'
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Transferred'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: Bad Request
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
    get:
      tags:
      - results
      summary: List Sites
      description: The names of the sites that the signature has been transferred to.
      operationId: list_sites
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SiteNames'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: Bad Request
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/sites/{site}:
    delete:
      tags:
      - results
      summary: Delete Site
      description: Erase a site's signature.
      operationId: delete_site
      parameters:
      - name: site
        in: path
        required: true
        schema:
          type: string
          title: Site
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '204':
          description: Successful Response
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: Bad Request
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: Not Found
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Conflict
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/measures:
    post:
      tags:
      - measures
      summary: Measure Selections
      description: Score the feature sets or rankings of any tool. Nothing is stored.
      operationId: measure_selections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Selections'
        required: true
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Scores'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: Bad Request
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: Unsupported Media Type
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Unprocessable Content
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /v1/methods:
    get:
      tags:
      - methods
      summary: List Methods
      description: The selectors, measures and presets that a job may name, with their parameters.
      operationId: list_methods
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Catalog'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '408':
          description: Request Timeout
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: Content Too Large
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too Many Requests
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: Insufficient Storage
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      - {}
  /healthz:
    get:
      tags:
      - health
      summary: Check Alive
      description: Answers for as long as the process does.
      operationId: check_alive
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
  /readyz:
    get:
      tags:
      - health
      summary: Check Ready
      description: 'Answers 200 when jobs can be accepted: the database answers, and the disk has room.'
      operationId: check_ready
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /metrics:
    get:
      tags:
      - health
      summary: Get Metrics
      description: 'For Prometheus. Totals only: no owner, name or id.'
      operationId: get_metrics
      responses:
        '200':
          description: Successful Response
          content:
            text/plain:
              schema:
                type: string
components:
  schemas:
    AddedValue:
      properties:
        covariates:
          items:
            type: string
          type: array
          title: Covariates
        covariates_alone:
          type: number
          title: Covariates Alone
        with_features:
          type: number
          title: With Features
        low:
          type: number
          title: Low
          description: The lower end of the 95% interval for the difference.
        high:
          type: number
          title: High
      additionalProperties: false
      type: object
      required:
      - covariates
      - covariates_alone
      - with_features
      - low
      - high
      title: AddedValue
      description: What the features add to a model of the covariates, by the metric of `performance`.
    Adjusted:
      properties:
        columns:
          items:
            type: string
          type: array
          title: Columns
          description: Those further columns, the one that explains most first.
          examples:
          - - pam50
            - grade
        conclusion:
          type: string
          enum:
          - signal
          - depends
          - no_signal
          - confounded
          - too_few_samples
          title: Conclusion
        p_value:
          anyOf:
          - type: number
          - type: 'null'
          title: P Value
        n_discoveries:
          type: integer
          title: N Discoveries
        share_explained:
          anyOf:
          - type: number
          - type: 'null'
          title: Share Explained
          description: 'How much of the leading features'' differences the columns account for together.
            Noise can

            take it below 0 or above 1. Null where the study has no signal.'
        shares:
          additionalProperties:
            type: number
          type: object
          title: Shares
          description: The same for each column alone.
      additionalProperties: false
      type: object
      required:
      - columns
      - conclusion
      - p_value
      - n_discoveries
      - share_explained
      - shares
      title: Adjusted
      description: The second analysis. It also adjusts for the other columns that go with the outcome.
    Answer:
      properties:
        features:
          items:
            type: string
          type: array
          title: Features
          description: Best first, as in the result's recommendation. Empty where the verdict advises
            none.
          examples:
          - - TP53
            - MYC
        labels:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          title: Labels
          description: What people call each, if the file has that. A feature without a label has its
            name here.
        performance:
          anyOf:
          - $ref: '#/components/schemas/Performance'
          - type: 'null'
          description: That of the signature, if there is one.
      additionalProperties: false
      type: object
      required:
      - features
      - labels
      - performance
      title: Answer
      description: The list to take and how well it does, which a study gives before it has finished.
    Association:
      properties:
        feature:
          type: string
          title: Feature
          examples:
          - TP53
        label:
          anyOf:
          - type: string
          - type: 'null'
          title: Label
          description: What people call it, such as a gene symbol, if the file has that beside its name.
        q_value:
          anyOf:
          - type: number
          - type: 'null'
          title: Q Value
          description: The lowest false discovery rate at which it is a discovery; null if it was not
            tested.
        pattern:
          anyOf:
          - type: string
            enum:
            - level
            - change
          - type: 'null'
          title: Pattern
          description: 'Where subjects are followed over visits: whether its test and its effect are of
            their level,

            or of their change from the first visit to the last.'
        changes:
          anyOf:
          - additionalProperties:
              type: number
            type: object
          - type: 'null'
          title: Changes
          description: 'Each class''s mean change from the first visit to the last, among the subjects
            who were

            measured at both, before any adjustment. A visit that few came to is not taken for either.'
          examples:
          - drug: 1.6
            placebo: 0.1
        higher_in:
          type: string
          title: Higher In
          description: The class in which its mean is highest, or the side of the outcome on which it
            is higher.
          examples:
          - tumor
          - shorter survival
          - higher response
        stands_apart:
          anyOf:
          - type: string
          - type: 'null'
          title: Stands Apart
          description: The class that differs most from the others. Of two, the higher one.
        direction:
          anyOf:
          - type: string
            enum:
            - higher
            - lower
          - type: 'null'
          title: Direction
          description: What the feature is in that class.
        effect:
          anyOf:
          - type: number
          - type: 'null'
          title: Effect
          description: 'That class''s mean less the other samples''; the feature''s slope on the response;
            or the hazard

            ratio for one unit of it. Among top features it is too large, as these samples picked them.

            For counts and proportions it is a log2 fold change, without the pseudocount''s shrinkage.'
        standard_error:
          anyOf:
          - type: number
          - type: 'null'
          title: Standard Error
          description: Of `effect`, or of a hazard ratio's natural logarithm. Null in results before 0.4.
        low:
          anyOf:
          - type: number
          - type: 'null'
          title: Low
          description: The lower end of the 95% interval for `effect`. It does not allow for the picking.
        high:
          anyOf:
          - type: number
          - type: 'null'
          title: High
        standardized_effect:
          anyOf:
          - type: number
          - type: 'null'
          title: Standardized Effect
          description: 'The same in standard deviations (Hedges'' g); the correlation; or the hazard ratio
            for one

            standard deviation.'
        adjusted_effect:
          anyOf:
          - type: number
          - type: 'null'
          title: Adjusted Effect
          description: The `effect` in the second analysis, if there is one.
        adjusted_q_value:
          anyOf:
          - type: number
          - type: 'null'
          title: Adjusted Q Value
        replication:
          anyOf:
          - type: number
          - type: 'null'
          title: Replication
          description: 'The probability that a second study of this size, from the same source, finds
            the same

            direction at p < 0.05.'
        statistic:
          type: number
          title: Statistic
          description: The moderated t or F, or the Cox score's z. For two classes, t is that of `higher_in`.
        p_value:
          type: number
          title: P Value
          description: The textbook p, raised to the share of shuffled statistics that are as large.
        class_means:
          anyOf:
          - additionalProperties:
              type: number
            type: object
          - type: 'null'
          title: Class Means
          description: Each class's mean, adjusted for the design.
      additionalProperties: false
      type: object
      required:
      - feature
      - higher_in
      - statistic
      - p_value
      title: Association
      description: One feature's test.
    BlockInfo:
      properties:
        name:
          type: string
          title: Name
          description: Each of its features is called `BLOCK:NAME`.
          examples:
          - mrna
        assay:
          type: string
          enum:
          - counts
          - sparse_counts
          - proportions
          - intensities
          - log_intensities
          - ct
          - binary
          - other
          title: Assay
        cohort_assays:
          additionalProperties:
            type: string
            enum:
            - counts
            - sparse_counts
            - proportions
            - intensities
            - log_intensities
            - ct
            - binary
            - other
          type: object
          title: Cohort Assays
          description: Each cohort's, where they differ.
          default: {}
        n_samples:
          type: integer
          title: N Samples
          description: Those that have it.
        n_features:
          type: integer
          title: N Features
      additionalProperties: false
      type: object
      required:
      - name
      - assay
      - n_samples
      - n_features
      title: BlockInfo
      description: Features that were measured in one way, and have their own assay and steps.
    BlockResult:
      properties:
        name:
          type: string
          title: Name
        n_samples:
          type: integer
          title: N Samples
        n_features:
          type: integer
          title: N Features
        p_value:
          anyOf:
          - type: number
          - type: 'null'
          title: P Value
          description: Of the verdict's test on this block alone, among the samples that have it.
        n_discoveries:
          type: integer
          title: N Discoveries
        n_listed:
          type: integer
          title: N Listed
          description: Its features in the recommended list.
        performance:
          anyOf:
          - $ref: '#/components/schemas/Performance'
          - type: 'null'
          description: Of a model of this block alone, on held-out samples that have it.
        added:
          anyOf:
          - $ref: '#/components/schemas/Interval'
          - type: 'null'
          description: What a model of all blocks gains over one of the others, on the same samples.
      additionalProperties: false
      type: object
      required:
      - name
      - n_samples
      - n_features
      - p_value
      - n_discoveries
      - n_listed
      - performance
      - added
      title: BlockResult
      description: What one block finds alone, and what it adds. The models are of all the blocks' features.
    BlockSettings:
      properties:
        library_size:
          type: boolean
          title: Library Size
          description: Turn each sample's counts into counts per million.
          default: false
        normalization:
          anyOf:
          - type: string
            enum:
            - tmm
            - thinning
            - median_ratio
            - median_shift
          - type: 'null'
          title: Normalization
          description: 'Or remove each sample''s depth or loading in a way that a few large features cannot
            sway.

            `median_shift` is for values that are logged already.'
        without_dominant:
          type: boolean
          title: Without Dominant
          description: 'For `thinning`: leave out of a sample''s depth the few features that take much
            of it.'
          default: false
        drop_rare:
          type: boolean
          title: Drop Rare
          description: 'Set aside features that are seen in under 5% of the samples, or in only one. After
            `tmm`,

            a feature is seen from the equivalent of 10 reads.'
          default: false
        log2:
          type: boolean
          title: Log2
          description: Replace x by log2(1 + x / pseudocount).
          default: false
        pseudocount:
          anyOf:
          - type: number
            minimum: 0.0
          - type: string
            const: auto
          title: Pseudocount
          description: '`auto` takes it from the smallest values. 0 gives log2(x), with a zero as a missing
            value.'
          default: 1.0
        imputation:
          type: string
          enum:
          - median
          - left_censored
          - right_censored
          title: Imputation
          description: 'A missing value takes the feature''s median, or 1 less than its detection limit,
            which on a

            log2 scale is half of it. `right_censored` is for Ct values: 1 more than the limit.'
          default: median
        unmeasured_panels:
          type: boolean
          title: Unmeasured Panels
          description: With a censored imputation, a gap that covers a whole panel of a sample takes the
            mean.
          default: false
        clip:
          type: boolean
          title: Clip
          description: Pull a wild value in to half a range beyond the feature's second most extreme value.
          default: false
        binarize:
          type: boolean
          title: Binarize
          description: Replace a value by 1 if it is above `threshold`, otherwise by 0.
          default: false
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          title: Threshold
          description: The cut for `binarize`; by default each feature's training median.
        assays:
          additionalProperties:
            $ref: '#/components/schemas/Steps'
          propertyNames:
            enum:
            - counts
            - sparse_counts
            - proportions
            - intensities
            - log_intensities
            - ct
            - binary
            - other
          type: object
          title: Assays
          description: 'Where its cohorts have several assays: steps that come first, for the samples
            of each. The

            assays are then brought to one scale, on which a low Ct is a high value.'
          default: {}
      additionalProperties: false
      type: object
      title: BlockSettings
      description: The steps of one block.
    Calibration:
      properties:
        slope:
          anyOf:
          - type: number
          - type: 'null'
          title: Slope
          description: '1 where the scores are right, below 1 where they are too bold, above where too
            timid, and

            below 0 where they run backwards. Null where they separate the classes completely.'
        about:
          anyOf:
          - type: string
          - type: 'null'
          title: About
          description: 'What is expected and observed. Null for several classes without a `decision`,
            and for

            survival without a `horizon`, which have no groups.'
          examples:
          - class 'case'
          - an event by time 5
        overall:
          anyOf:
          - $ref: '#/components/schemas/CalibrationGroup'
          - type: 'null'
          description: Samples that were not followed up to the horizon give no group, here or below.
        groups:
          items:
            $ref: '#/components/schemas/CalibrationGroup'
          type: array
          title: Groups
      additionalProperties: false
      type: object
      required:
      - slope
      - about
      - overall
      - groups
      title: Calibration
    CalibrationGroup:
      properties:
        n_samples:
          type: integer
          title: N Samples
        expected:
          type: number
          title: Expected
          description: Their mean probability, risk or predicted response.
        observed:
          $ref: '#/components/schemas/Interval'
      additionalProperties: false
      type: object
      required:
      - n_samples
      - expected
      - observed
      title: CalibrationGroup
      description: Samples with similar predictions.
    Calls:
      properties:
        actual:
          type: string
          title: Actual
        predicted:
          type: string
          title: Predicted
        count:
          type: integer
          title: Count
          description: Where samples were held out several times, the mean over those times, rounded.
        share:
          $ref: '#/components/schemas/Interval'
          description: Of the samples of that class.
      additionalProperties: false
      type: object
      required:
      - actual
      - predicted
      - count
      - share
      title: Calls
      description: The samples of one class that got one call.
    Catalog:
      properties:
        selectors:
          items:
            $ref: '#/components/schemas/SelectorEntry'
          type: array
          title: Selectors
        wrappers:
          additionalProperties:
            additionalProperties: true
            type: object
          type: object
          title: Wrappers
          description: The parameters of `ensemble` and `groups`, which any selector takes.
        measures:
          items:
            $ref: '#/components/schemas/MeasureEntry'
          type: array
          title: Measures
        presets:
          items:
            $ref: '#/components/schemas/PresetEntry'
          type: array
          title: Presets
      additionalProperties: false
      type: object
      required:
      - selectors
      - wrappers
      - measures
      - presets
      title: Catalog
      description: Selectors, measures and presets, with their parameters.
    Choice:
      properties:
        selector:
          type: string
          title: Selector
        k:
          anyOf:
          - type: integer
          - type: 'null'
          title: K
          description: Null where the job has only measures on whole rankings.
        stability:
          anyOf:
          - type: number
          - type: 'null'
          title: Stability
          description: Null for a list of all features, which cannot vary.
        accuracy:
          anyOf:
          - type: number
          - type: 'null'
          title: Accuracy
          description: Its held-out performance, by the recommendation's `accuracy_metric`.
        above_chance:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Above Chance
          description: Whether both figures beat shuffled outcomes; null without permutations enough.
      additionalProperties: false
      type: object
      required:
      - selector
      - k
      - stability
      - accuracy
      - above_chance
      title: Choice
      description: A selector and a list length.
    ClinicalModel:
      properties:
        columns:
          items:
            type: string
          type: array
          title: Columns
        centres:
          items:
            type: number
          type: array
          title: Centres
        weights:
          items:
            items:
              type: number
            type: array
          type: array
          title: Weights
        alone_intercepts:
          items:
            type: number
          type: array
          title: Alone Intercepts
          description: Of the model of these predictors alone, which a validation compares the signature
            with.
        alone_weights:
          items:
            items:
              type: number
            type: array
          type: array
          title: Alone Weights
        alone_hazard:
          anyOf:
          - type: number
          - type: 'null'
          title: Alone Hazard
      additionalProperties: false
      type: object
      required:
      - columns
      - centres
      - weights
      - alone_intercepts
      - alone_weights
      - alone_hazard
      title: ClinicalModel
      description: 'The known predictors'' part of a signature. Weights have a row as the features'' do,
        and a

        column for each of the signature''s `terms`, from which `centres` are taken first.'
    CohortEffect:
      properties:
        feature:
          type: string
          title: Feature
        effect:
          anyOf:
          - type: number
          - type: 'null'
          title: Effect
        low:
          anyOf:
          - type: number
          - type: 'null'
          title: Low
        high:
          anyOf:
          - type: number
          - type: 'null'
          title: High
      additionalProperties: false
      type: object
      required:
      - feature
      - effect
      - low
      - high
      title: CohortEffect
      description: A feature's `standardized_effect` in one cohort, with its 95% interval.
    CohortRecord:
      properties:
        cohort:
          type: string
          title: Cohort
        n_samples:
          type: integer
          title: N Samples
        outcome_summary:
          type: string
          title: Outcome Summary
          examples:
          - normal 22, tumor 40
        performance:
          anyOf:
          - type: number
          - type: 'null'
          title: Performance
          description: Of the list that was selected and fitted on the other cohorts.
        dice:
          anyOf:
          - type: number
          - type: 'null'
          title: Dice
          description: The mean overlap of this cohort's own list with each other cohort's.
        features:
          items:
            type: string
          type: array
          title: Features
          description: That list.
        effects:
          items:
            $ref: '#/components/schemas/CohortEffect'
          type: array
          title: Effects
          description: For each feature of the recommended list.
      additionalProperties: false
      type: object
      required:
      - cohort
      - n_samples
      - outcome_summary
      - performance
      - dice
      - features
      - effects
      title: CohortRecord
    Cohorts:
      properties:
        selector:
          type: string
          title: Selector
        k:
          type: integer
          title: K
        metric:
          type: string
          enum:
          - auc
          - r2
          - c_index
          title: Metric
        items:
          items:
            $ref: '#/components/schemas/CohortRecord'
          type: array
          title: Items
        pooled:
          items:
            $ref: '#/components/schemas/PooledEffect'
          type: array
          title: Pooled
          description: For each feature of the recommended list that has an effect in two cohorts or more.
          default: []
        next_page_token:
          type: 'null'
          title: Next Page Token
      additionalProperties: false
      type: object
      required:
      - selector
      - k
      - metric
      - items
      title: Cohorts
      description: The recommended selector and list length in each cohort.
    CollectionReading:
      properties:
        name:
          type: string
          title: Name
          description: That of its file, or of the column about the features.
          examples:
          - reactome
        n_sets:
          type: integer
          title: N Sets
        n_sets_used:
          type: integer
          title: N Sets Used
          description: Those with three members or more among the features.
        n_members:
          type: integer
          title: N Members
          description: Different names in all of its sets.
        n_matched:
          type: integer
          title: N Matched
      additionalProperties: false
      type: object
      required:
      - name
      - n_sets
      - n_sets_used
      - n_members
      - n_matched
      title: CollectionReading
      description: How many of a collection's sets and members were found among the features.
    ColumnEvidence:
      properties:
        column:
          type: string
          title: Column
        cells:
          items:
            $ref: '#/components/schemas/EvidenceCell'
          type: array
          title: Cells
      additionalProperties: false
      type: object
      required:
      - column
      - cells
      title: ColumnEvidence
      description: A column that the verdict names, against the outcome.
    ColumnReading:
      properties:
        name:
          type: string
          title: Name
          examples:
          - run_date
        role:
          anyOf:
          - type: string
            enum:
            - label
            - response
            - time
            - event
            - subject
            - batch
            - cohort
            - visit
            - covariate
            - cell_type
          - type: 'null'
          title: Role
        kind:
          type: string
          enum:
          - numbers
          - dates
          - levels
          title: Kind
        technical:
          type: boolean
          title: Technical
          description: Whether it says how, where or when a sample was measured.
        reason:
          type: string
          title: Reason
          description: Why it has this role or none, in plain words.
      additionalProperties: false
      type: object
      required:
      - name
      - role
      - kind
      - technical
      - reason
      title: ColumnReading
      description: What was made of a column about the samples.
    Combination:
      properties:
        dataset_ids:
          items:
            type: string
            maxLength: 255
            pattern: ^[^\x00]*$
          type: array
          maxItems: 100
          minItems: 2
          title: Dataset Ids
        cohorts:
          anyOf:
          - items:
              type: string
              maxLength: 255
              minLength: 1
              pattern: ^[^\x00]*$
            type: array
          - type: 'null'
          title: Cohorts
          description: A name for each. By default, the data sets' own names.
          examples:
          - - Vienna
            - Paris
        visit_order:
          items:
            type: string
            maxLength: 255
            pattern: ^[^\x00]*$
          type: array
          maxItems: 1000
          title: Visit Order
          description: The visits from the first to the last, where no one data set has them all.
          default: []
        name:
          anyOf:
          - type: string
            maxLength: 255
            pattern: ^[^\x00]*$
          - type: 'null'
          title: Name
          description: For your own use.
          examples:
          - Colon biopsies, two sites
      additionalProperties: false
      type: object
      required:
      - dataset_ids
      title: Combination
      description: Stored data sets that are to be the cohorts of a new one.
      examples:
      - cohorts:
        - Vienna
        - Paris
        dataset_ids:
        - ds_0665c1a2b3c4d59f8e7d6c5b4a392817
        - ds_0665c1b7e8f9a04d3c2b1a0f9e8d7c6b
    Comparison:
      properties:
        metric:
          type: string
          const: nogueira
          title: Metric
          default: nogueira
        k:
          anyOf:
          - type: integer
          - type: 'null'
          title: K
        value:
          anyOf:
          - type: number
          - type: 'null'
          title: Value
        versus_value:
          anyOf:
          - type: number
          - type: 'null'
          title: Versus Value
        z:
          anyOf:
          - type: number
          - type: 'null'
          title: Z
          description: Positive where `versus` is the more stable; null where neither estimate varies.
        p_value:
          anyOf:
          - type: number
          - type: 'null'
          title: P Value
          description: Two-sided.
      additionalProperties: false
      type: object
      required:
      - k
      - value
      - versus_value
      - z
      - p_value
      title: Comparison
      description: Nogueira, Sechidis and Brown's test that two selectors are equally stable.
    CoxScore:
      properties:
        method:
          type: string
          const: cox_score
          title: Method
          default: cox_score
        name:
          anyOf:
          - type: string
            maxLength: 80
            minLength: 1
          - type: 'null'
          title: Name
          description: Its name in the results; by default the method behind `E-`, `G-` or `GE-`.
        ensemble:
          anyOf:
          - $ref: '#/components/schemas/Ensemble'
          - type: 'null'
        groups:
          anyOf:
          - $ref: '#/components/schemas/Groups'
          - type: 'null'
      additionalProperties: false
      type: object
      title: CoxScore
      description: The absolute score statistic of a one-feature Cox model, with Breslow's ties.
    DatasetInfo:
      properties:
        id:
          type: string
          title: Id
          examples:
          - ds_0665c1a2b3c4d59f8e7d6c5b4a392817
        name:
          anyOf:
          - type: string
          - type: 'null'
          title: Name
          description: As given at the upload.
          examples:
          - colon.csv
        n_samples:
          type: integer
          title: N Samples
          examples:
          - 62
        n_features:
          type: integer
          title: N Features
          examples:
          - 2000
        outcome:
          type: string
          enum:
          - classes
          - continuous
          - survival
          title: Outcome
          description: The kind of outcome.
          default: classes
        outcome_summary:
          anyOf:
          - type: string
          - type: 'null'
          title: Outcome Summary
          description: The samples' outcomes, in a few words.
          examples:
          - normal 22, tumor 40
        classes:
          additionalProperties:
            type: integer
          type: object
          title: Classes
          description: Samples in each class. Empty for other kinds of outcome.
          examples:
          - normal: 22
            tumor: 40
        assay:
          anyOf:
          - type: string
            enum:
            - counts
            - sparse_counts
            - proportions
            - intensities
            - log_intensities
            - ct
            - binary
            - other
          - type: 'null'
          title: Assay
          description: The kind of measurement, which decides a job's default preprocessing.
        cohort_assays:
          additionalProperties:
            type: string
            enum:
            - counts
            - sparse_counts
            - proportions
            - intensities
            - log_intensities
            - ct
            - binary
            - other
          type: object
          title: Cohort Assays
          description: Each cohort's, where they differ. `assay` is then `other`.
          default: {}
          examples:
          - Pune: ct
        blocks:
          items:
            $ref: '#/components/schemas/BlockInfo'
          type: array
          title: Blocks
          description: Empty where the data set is one table of one kind. Where they differ, `assay` is
            `other`.
          default: []
        n_sets:
          type: integer
          title: N Sets
          description: Sets of features, such as pathways, that jobs test too.
          default: 0
        preprocessing:
          items:
            type: string
          type: array
          title: Preprocessing
          description: Those default steps, in plain words.
          default: []
          examples:
          - - TMM normalisation
        roles:
          additionalProperties:
            anyOf:
            - type: string
              enum:
              - label
              - response
              - time
              - event
              - subject
              - batch
              - cohort
              - visit
              - covariate
              - cell_type
            - type: string
              const: clinical
          type: object
          title: Roles
          description: The columns about the samples that jobs use, and what each is used as.
          default: {}
          examples:
          - age: covariate
            class: label
        n_missing:
          type: integer
          title: N Missing
          description: Missing values. Each replicate fills them in from its training set.
          examples:
          - 0
        warnings:
          items:
            $ref: '#/components/schemas/Notice'
          type: array
          title: Warnings
          description: What looked doubtful in the upload.
        reading:
          anyOf:
          - $ref: '#/components/schemas/Layout'
          - type: 'null'
          description: How the upload was read; null for generated data.
        options:
          additionalProperties: true
          type: object
          title: Options
          description: The fields that were given to upload or combine it, as revisions have changed them.
          default: {}
          examples:
          - ignore:
            - S7
            label: class
        files:
          items:
            $ref: '#/components/schemas/FileInfo'
          type: array
          title: Files
          description: The uploaded files that it keeps.
          default: []
        revisable:
          type: boolean
          title: Revisable
          description: Whether it keeps its upload, so that `/revisions` can read that with other options.
          default: false
        revised_from:
          anyOf:
          - type: string
          - type: 'null'
          title: Revised From
          description: The data set that it is a revision of, which may have been deleted since.
        sha256:
          type: string
          title: Sha256
          description: Hash of the values, names, labels and design, as in a result's provenance.
        test_dataset_id:
          anyOf:
          - type: string
          - type: 'null'
          title: Test Dataset Id
          description: The test set that jobs on this data set use by default.
        created_at:
          type: string
          format: date-time
          title: Created At
      additionalProperties: false
      type: object
      required:
      - id
      - name
      - n_samples
      - n_features
      - classes
      - n_missing
      - warnings
      - sha256
      - test_dataset_id
      - created_at
      title: DatasetInfo
      description: A stored data set. It never changes.
    Decision:
      properties:
        positive:
          type: string
          maxLength: 1000
          title: Positive
          description: The class that the test is to find.
          examples:
          - case
        specificity:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            exclusiveMinimum: 0.0
          - type: 'null'
          title: Specificity
          description: The share of the other samples that it is to clear.
          examples:
          - 0.9
        sensitivity:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            exclusiveMinimum: 0.0
          - type: 'null'
          title: Sensitivity
          description: Or the share of that class that it is to find.
        prevalence:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            exclusiveMinimum: 0.0
          - type: 'null'
          title: Prevalence
          description: How common the class is where the test will be used; by default as in the study.
          examples:
          - 0.05
      additionalProperties: false
      type: object
      required:
      - positive
      title: Decision
      description: How to turn a probability into a call. Without a rate, the likelier side is called.
    DiffCriterion:
      properties:
        method:
          type: string
          const: diff_criterion
          title: Method
          default: diff_criterion
        name:
          anyOf:
          - type: string
            maxLength: 80
            minLength: 1
          - type: 'null'
          title: Name
          description: Its name in the results; by default the method behind `E-`, `G-` or `GE-`.
        ensemble:
          anyOf:
          - $ref: '#/components/schemas/Ensemble'
          - type: 'null'
        groups:
          anyOf:
          - $ref: '#/components/schemas/Groups'
          - type: 'null'
      additionalProperties: false
      type: object
      title: DiffCriterion
      description: The largest share of ones in a class, less the smallest. For 0/1 features.
    ElasticNet:
      properties:
        method:
          type: string
          const: elastic_net
          title: Method
          default: elastic_net
        name:
          anyOf:
          - type: string
            maxLength: 80
            minLength: 1
          - type: 'null'
          title: Name
          description: Its name in the results; by default the method behind `E-`, `G-` or `GE-`.
        ensemble:
          anyOf:
          - $ref: '#/components/schemas/Ensemble'
          - type: 'null'
        groups:
          anyOf:
          - $ref: '#/components/schemas/Groups'
          - type: 'null'
        depth:
          anyOf:
          - type: integer
            minimum: 1.0
          - type: 'null'
          title: Depth
          description: Features to pick; by default 50 or the largest k, whichever is more.
        l1_ratio:
          type: number
          maximum: 1.0
          minimum: 0.01
          title: L1 Ratio
          description: The lasso's share of the penalty, glmnet's alpha; 1 is the lasso.
          default: 0.5
      additionalProperties: false
      type: object
      title: ElasticNet
      description: Pick features as they enter the path of a linear, logistic or Cox elastic net.
    Ensemble:
      properties:
        bags:
          type: integer
          maximum: 1000.0
          minimum: 2.0
          title: Bags
          description: Number of bags.
          default: 40
        aggregation:
          type: string
          enum:
          - rank_sum
          - mean_score
          - frequency
          title: Aggregation
          description: Merge by the sum of ranks, the mean score, or the share of bags that select the
            feature.
          default: rank_sum
        top:
          type: integer
          minimum: 1.0
          title: Top
          description: 'For `frequency`: a bag selects this many features, but at most half of them.'
          default: 50
      additionalProperties: false
      type: object
      title: Ensemble
      description: Run the selector on class-stratified bootstrap bags, and merge the results.
    Estimate:
      properties:
        dataset_id:
          type: string
          title: Dataset Id
        test_dataset_id:
          anyOf:
          - type: string
          - type: 'null'
          title: Test Dataset Id
        spec:
          additionalProperties: true
          type: object
          title: Spec
          description: The study, with every default filled in.
        cpu_seconds:
          type: number
          title: Cpu Seconds
          description: A rough figure for one core. Workers share it.
          examples:
          - 42.5
        memory_bytes:
          type: integer
          title: Memory Bytes
          description: A rough figure for the peak of each worker.
          examples:
          - 450000000
        disk_bytes:
          type: integer
          title: Disk Bytes
          description: A rough figure for the most that it stores while it runs. That counts toward the
            quota.
          examples:
          - 12000000
        n_tasks:
          type: integer
          title: N Tasks
          description: The tasks that its outside selectors would have to answer.
          examples:
          - 0
        n_shards:
          type: integer
          title: N Shards
          description: The most workers that the job could use at once.
          examples:
          - 31
      additionalProperties: false
      type: object
      required:
      - dataset_id
      - test_dataset_id
      - spec
      - cpu_seconds
      - memory_bytes
      - disk_bytes
      - n_tasks
      - n_shards
      title: Estimate
      description: What a study would cost. It has passed every check that a submission makes of it.
    EvidenceCell:
      properties:
        level:
          type: string
          title: Level
          description: For a number, a third of the samples by its range.
        outcome:
          type: string
          title: Outcome
          description: A class, `event` or `censored`, or half of the samples by the response's range.
        n_samples:
          type: integer
          title: N Samples
        score:
          anyOf:
          - type: number
          - type: 'null'
          title: Score
          description: Their mean score on the leading features, in standard deviations of all samples.
      additionalProperties: false
      type: object
      required:
      - level
      - outcome
      - n_samples
      - score
      title: EvidenceCell
      description: The samples with one value of a column, and one outcome.
    Expected:
      properties:
        n_subjects:
          type: integer
          title: N Subjects
        correlations:
          items:
            items:
              type: number
            type: array
          type: array
          title: Correlations
          description: Of the listed features, after all steps. Empty for more than 200.
        class_shares:
          items:
            type: number
          type: array
          title: Class Shares
        class_means:
          items:
            items:
              type: number
            type: array
          type: array
          title: Class Means
          description: Classes × features, after all steps. A class of fewer than five subjects has zeros.
        class_spreads:
          items:
            items:
              type: number
            type: array
          type: array
          title: Class Spreads
        score_means:
          items:
            items:
              type: number
            type: array
          type: array
          title: Score Means
          description: Classes × linear predictors, on held-out samples.
        score_covariance:
          items:
            items:
              type: number
            type: array
          type: array
          title: Score Covariance
          description: Within the classes.
        leeway:
          type: number
          title: Leeway
          description: How far off `class_means` may be, in standard deviations. Above 0 after a transfer.
          default: 0
      additionalProperties: false
      type: object
      required:
      - n_subjects
      - correlations
      - class_shares
      - class_means
      - class_spreads
      - score_means
      - score_covariance
      title: Expected
      description: How the samples lay that the signature was made for, to hold a new batch against.
    External:
      properties:
        method:
          type: string
          const: external
          title: Method
          default: external
        name:
          type: string
          maxLength: 80
          minLength: 1
          pattern: ^[^\x00]*$
          title: Name
          description: Its name in the tasks and the results.
          examples:
          - boruta
        ensemble:
          anyOf:
          - $ref: '#/components/schemas/Ensemble'
          - type: 'null'
        groups:
          anyOf:
          - $ref: '#/components/schemas/Groups'
          - type: 'null'
        ranked:
          type: boolean
          title: Ranked
          description: 'False if its answers are sets in no order. Rows whose `k` is null then judge the
            whole sets,

            and a top k holds those of a set''s features that do best in a test of each alone.'
          default: true
        wait_hours:
          type: number
          maximum: 720.0
          exclusiveMinimum: 0.0
          title: Wait Hours
          description: The job fails if this long passes without a new answer.
          default: 24
      additionalProperties: false
      type: object
      required:
      - name
      title: External
      description: A selector that you run yourself, on each of the job's tasks.
    FStatistic:
      properties:
        method:
          type: string
          const: f_statistic
          title: Method
          default: f_statistic
        name:
          anyOf:
          - type: string
            maxLength: 80
            minLength: 1
          - type: 'null'
          title: Name
          description: Its name in the results; by default the method behind `E-`, `G-` or `GE-`.
        ensemble:
          anyOf:
          - $ref: '#/components/schemas/Ensemble'
          - type: 'null'
        groups:
          anyOf:
          - $ref: '#/components/schemas/Groups'
          - type: 'null'
      additionalProperties: false
      type: object
      title: FStatistic
      description: The one-way ANOVA F of each feature, or the F of its regression on a response.
    Fault:
      properties:
        detail:
          type: string
          title: Detail
          description: What is wrong, in plain words.
          examples:
          - Row 7, column 'TP53' holds 'high', not a finite number.
        pointer:
          anyOf:
          - type: string
          - type: 'null'
          title: Pointer
          description: JSON pointer to the field of the request body.
          examples:
          - /selectors/0/method
        parameter:
          anyOf:
          - type: string
          - type: 'null'
          title: Parameter
          description: The query parameter or header.
          examples:
          - page_size
        row:
          anyOf:
          - type: integer
          - type: 'null'
          title: Row
          description: The row of the uploaded file, counted from 1 with the header.
          examples:
          - 7
        column:
          anyOf:
          - type: string
          - type: 'null'
          title: Column
          description: The column of the uploaded file, by name.
          examples:
          - TP53
      additionalProperties: false
      type: object
      required:
      - detail
      title: Fault
      description: One thing that is wrong, and where.
    FeatureRecord:
      properties:
        feature:
          type: string
          title: Feature
          examples:
          - TP53
        label:
          anyOf:
          - type: string
          - type: 'null'
          title: Label
          description: What people call it, such as a gene symbol, if the file has that beside its name.
        q_value:
          anyOf:
          - type: number
          - type: 'null'
          title: Q Value
          description: The lowest false discovery rate at which it is a discovery; null if it was not
            tested.
        pattern:
          anyOf:
          - type: string
            enum:
            - level
            - change
          - type: 'null'
          title: Pattern
          description: 'Where subjects are followed over visits: whether its test and its effect are of
            their level,

            or of their change from the first visit to the last.'
        changes:
          anyOf:
          - additionalProperties:
              type: number
            type: object
          - type: 'null'
          title: Changes
          description: 'Each class''s mean change from the first visit to the last, among the subjects
            who were

            measured at both, before any adjustment. A visit that few came to is not taken for either.'
          examples:
          - drug: 1.6
            placebo: 0.1
        higher_in:
          type: string
          title: Higher In
          description: The class in which its mean is highest, or the side of the outcome on which it
            is higher.
          examples:
          - tumor
          - shorter survival
          - higher response
        stands_apart:
          anyOf:
          - type: string
          - type: 'null'
          title: Stands Apart
          description: The class that differs most from the others. Of two, the higher one.
        direction:
          anyOf:
          - type: string
            enum:
            - higher
            - lower
          - type: 'null'
          title: Direction
          description: What the feature is in that class.
        effect:
          anyOf:
          - type: number
          - type: 'null'
          title: Effect
          description: 'That class''s mean less the other samples''; the feature''s slope on the response;
            or the hazard

            ratio for one unit of it. Among top features it is too large, as these samples picked them.

            For counts and proportions it is a log2 fold change, without the pseudocount''s shrinkage.'
        standard_error:
          anyOf:
          - type: number
          - type: 'null'
          title: Standard Error
          description: Of `effect`, or of a hazard ratio's natural logarithm. Null in results before 0.4.
        low:
          anyOf:
          - type: number
          - type: 'null'
          title: Low
          description: The lower end of the 95% interval for `effect`. It does not allow for the picking.
        high:
          anyOf:
          - type: number
          - type: 'null'
          title: High
        standardized_effect:
          anyOf:
          - type: number
          - type: 'null'
          title: Standardized Effect
          description: 'The same in standard deviations (Hedges'' g); the correlation; or the hazard ratio
            for one

            standard deviation.'
        adjusted_effect:
          anyOf:
          - type: number
          - type: 'null'
          title: Adjusted Effect
          description: The `effect` in the second analysis, if there is one.
        adjusted_q_value:
          anyOf:
          - type: number
          - type: 'null'
          title: Adjusted Q Value
        replication:
          anyOf:
          - type: number
          - type: 'null'
          title: Replication
          description: 'The probability that a second study of this size, from the same source, finds
            the same

            direction at p < 0.05.'
        place:
          anyOf:
          - type: integer
          - type: 'null'
          title: Place
          description: 'From 1, in the top k on all samples, which is the list to take. Null if it is
            not in it, and

            wherever the verdict advises no list.'
        frequency:
          type: number
          title: Frequency
          description: Share of the replicates with it in their top k.
          examples:
          - 0.9
        median_rank:
          anyOf:
          - type: number
          - type: 'null'
          title: Median Rank
          description: Over all replicates. A rank is null where the selector did not rank the feature.
        rank_low:
          anyOf:
          - type: number
          - type: 'null'
          title: Rank Low
          description: 95% of the replicates rank it from here to `rank_high`.
        rank_high:
          anyOf:
          - type: number
          - type: 'null'
          title: Rank High
        mean_difference:
          anyOf:
          - type: number
          - type: 'null'
          title: Mean Difference
          description: 'For classes: the mean in `higher_in` less the other samples''.'
        effect_size:
          anyOf:
          - type: number
          - type: 'null'
          title: Effect Size
          description: That difference in pooled standard deviations (Hedges' g); null if nothing else
            varies.
        sets:
          items:
            type: string
          type: array
          title: Sets
          description: Of the sets that it is in, the best five.
          default: []
        substitutes:
          items:
            $ref: '#/components/schemas/Substitute'
          type: array
          title: Substitutes
        expected_false:
          anyOf:
          - type: number
          - type: 'null'
          title: Expected False
          description: 'A bound on the mean number of false picks in the list down to here. It applies
            under

            `halves`, to frequencies above 0.5, and not to group-based selectors.'
        assumption:
          anyOf:
          - type: string
          - type: 'null'
          title: Assumption
          description: What `expected_false` rests on.
      additionalProperties: false
      type: object
      required:
      - feature
      - higher_in
      - frequency
      - median_rank
      - rank_low
      - rank_high
      - substitutes
      - expected_false
      - assumption
      title: FeatureRecord
      description: A feature in the top k of some replicate, or of the ranking on all samples.
    FileInfo:
      properties:
        field:
          type: string
          enum:
          - file
          - annotations
          - blocks
          - sets
          title: Field
          description: The form field that brought it.
        name:
          type: string
          title: Name
          examples:
          - colon.csv
      additionalProperties: false
      type: object
      required:
      - field
      - name
      title: FileInfo
      description: A file of an upload.
    FileUpload:
      additionalProperties: false
      description: A table as the lab saved it. The other fields settle what the file leaves open.
      properties:
        file:
          description: A text table or an instrument's export, compressed or not; a workbook, Parquet
            or HDF5.
          format: binary
          title: File
          type: string
        annotations:
          description: A sample sheet, joined by sample id; or a CLS file, matched by position.
          format: binary
          title: Annotations
          type: string
        blocks:
          description: 'Further files of features, such as other omics, joined by sample id. Each is a
            block, named

            after its file.'
          examples:
          - []
          items:
            format: binary
            type: string
          title: Blocks
          type: array
        true_features:
          description: The features known to decide the class.
          examples:
          - []
          items:
            minLength: 1
            type: string
          title: True Features
          type: array
        relevant_features:
          description: Features that stand in for the true ones. The true ones always count as relevant.
          examples:
          - []
          items:
            minLength: 1
            type: string
          title: Relevant Features
          type: array
        keep:
          description: Features, or numbers such as -9, to keep whatever they look like.
          examples:
          - []
          items:
            minLength: 1
            type: string
          title: Keep
          type: array
        assay:
          description: The kind of measurement. By default, it is told from the file and its values.
          enum:
          - counts
          - sparse_counts
          - proportions
          - intensities
          - log_intensities
          - ct
          - binary
          - other
          examples:
          - ''
          title: Assay
          type: string
        classes:
          description: Keep only the samples of these classes. It also confirms that numbers are classes.
            For example, `tumor`.
          examples:
          - []
          items:
            minLength: 1
            type: string
          title: Classes
          type: array
        date_order:
          description: The order of a date's parts, where `03/04/2024` could be read either way.
          enum:
          - day_first
          - month_first
          - year_first
          examples:
          - ''
          title: Date Order
          type: string
        visit_order:
          description: The visits, from the first to the last. By default, their names must show the order.
            For example, `early`.
          examples:
          - []
          items:
            minLength: 1
            type: string
          title: Visit Order
          type: array
        event_value:
          description: The values in `event` that mean an event. All others are censored. For example,
            `2`.
          examples:
          - []
          items:
            minLength: 1
            type: string
          title: Event Value
          type: array
        orientation:
          description: What a row of the table is.
          enum:
          - samples_in_rows
          - features_in_rows
          examples:
          - ''
          title: Orientation
          type: string
        header_row:
          description: The row that names the columns, counted as an editor shows it. For example, `5`.
          examples:
          - ''
          minimum: 1
          title: Header Row
          type: integer
        sample_ids:
          description: The column that names the samples, in a long table or where a row is a sample.
            For example, `SampleID`.
          examples:
          - ''
          title: Sample Ids
          type: string
        feature_names:
          description: The column that names the features, in a long table or where a row is a feature.
            For example, `Gene names`.
          examples:
          - ''
          title: Feature Names
          type: string
        long_values:
          description: The column of values in a long table, which has a row for each sample and feature.
            For example, `NPX`.
          examples:
          - ''
          title: Long Values
          type: string
        sample_columns:
          description: A regular expression for the columns that are samples. Its group, if any, is their
            id. For example, `^iBAQ (.+)`.
          examples:
          - ''
          maxLength: 10000
          title: Sample Columns
          type: string
        missing:
          description: Further words or numbers that mean a missing value. For example, `<LOD`.
          examples:
          - []
          items:
            minLength: 1
            type: string
          title: Missing
          type: array
        layer:
          description: The layer of an h5ad file, or `raw`. By default, X. For example, `counts`.
          examples:
          - ''
          title: Layer
          type: string
        sheet:
          description: The worksheet of a workbook. For example, `Counts`.
          examples:
          - ''
          title: Sheet
          type: string
        decimal:
          description: The decimal mark, for a table in which `1,234` or `1.234` could be read either
            way.
          enum:
          - point
          - comma
          examples:
          - ''
          title: Decimal
          type: string
        encoding:
          description: The encoding of text that is not UTF-8. By default, it is told from the text. For
            example, `cp1250`.
          examples:
          - ''
          maxLength: 40
          title: Encoding
          type: string
        n_features:
          description: The width of an svmlight file. By default, its highest index. For example, `784`.
          examples:
          - ''
          minimum: 1
          title: N Features
          type: integer
        ignore:
          description: Columns or rows to leave out, by name. For example, `age`.
          examples:
          - []
          items:
            minLength: 1
            type: string
          title: Ignore
          type: array
        cell_type:
          description: The column of cell types, where rows are single cells. They are summed by specimen.
            For example, `cell_type`.
          examples:
          - ''
          title: Cell Type
          type: string
        label:
          description: The column, row or GEO characteristic that holds the classes. For example, `class`.
          examples:
          - ''
          title: Label
          type: string
        response:
          description: The column that holds a continuous outcome. For example, `yield`.
          examples:
          - ''
          title: Response
          type: string
        time:
          description: The column of survival times. It goes with `event`. For example, `OS_MONTHS`.
          examples:
          - ''
          title: Time
          type: string
        event:
          description: The column that says whether each time ended in an event (1) or was censored (0).
            For example, `OS_STATUS`.
          examples:
          - ''
          title: Event
          type: string
        other_time:
          description: A second column of times, for the samples that have none in `time`. For example,
            `days_to_last_follow_up`.
          examples:
          - ''
          title: Other Time
          type: string
        subject:
          description: The column of subjects. One subject's samples stay together in every split. For
            example, `patient`.
          examples:
          - ''
          title: Subject
          type: string
        batch:
          description: The columns of batches, which jobs adjust for. For example, `plate`.
          examples:
          - []
          items:
            minLength: 1
            type: string
          title: Batch
          type: array
        cohort:
          description: The column of independent cohorts, which jobs adjust for and compare. For example,
            `study`.
          examples:
          - ''
          title: Cohort
          type: string
        visit:
          description: The column of visits, for subjects who are followed over time. For example, `week`.
          examples:
          - ''
          title: Visit
          type: string
        covariates:
          description: Columns that jobs adjust for, besides those with names such as `age` and `sex`.
            For example, `stage`.
          examples:
          - []
          items:
            minLength: 1
            type: string
          title: Covariates
          type: array
        clinical:
          description: Known predictors. Jobs adjust for them, and the signature predicts from them too.
            For example, `stage`.
          examples:
          - []
          items:
            minLength: 1
            type: string
          title: Clinical
          type: array
        block_assays:
          description: The assay of a block, as `NAME=ASSAY`. `assay` is that of the first file. For example,
            `mirna=counts`.
          examples:
          - []
          items:
            type: string
          title: Block Assays
          type: array
        cohort_assays:
          description: The assay of a cohort in the first file, as `NAME=ASSAY`. For example, `Pune=ct`.
          examples:
          - []
          items:
            type: string
          title: Cohort Assays
          type: array
        label_pattern:
          description: A regular expression whose group finds each sample's class in its `label`, or else
            its id. For example, `^([A-Za-z]+)`.
          examples:
          - ''
          maxLength: 10000
          title: Label Pattern
          type: string
        name:
          description: For your own use. By default, the file's name. For example, `Colon biopsies`.
          examples:
          - ''
          maxLength: 255
          pattern: ^[^\x00]*$
          title: Name
          type: string
        revisable:
          description: Whether to keep the upload for revisions. It is kept whole, whatever `ignore` says.
          examples:
          - ''
          title: Revisable
          type: boolean
        sets:
          description: GMT files of sets of features, such as pathways. Every job then tests them too.
          examples:
          - []
          items:
            format: binary
            type: string
          title: Sets
          type: array
      required:
      - file
      title: FileUpload
      type: object
    Fingerprints:
      properties:
        features:
          items:
            type: string
          type: array
          title: Features
        hashes:
          items:
            type: string
          type: array
          title: Hashes
          description: Of each sample's rounded values of those features, in alphabetical order.
      additionalProperties: false
      type: object
      required:
      - features
      - hashes
      title: Fingerprints
      description: By these a validation knows the study's own samples. No value can be read from them.
    Forecast:
      properties:
        multiples:
          items:
            type: number
            maximum: 4.0
            minimum: 1.0
          type: array
          maxItems: 8
          minItems: 1
          title: Multiples
          description: Sizes of those cohorts, as multiples of this data set's.
          default:
          - 1
          - 2
          - 4
        target:
          type: number
          maximum: 1.0
          exclusiveMinimum: 0.0
          title: Target
          description: The overlap for which to find the sample size.
          default: 0.5
      additionalProperties: false
      type: object
      title: Forecast
      description: Forecast the Dice overlap between the top-k lists of two new, independent cohorts.
    GivenList:
      properties:
        name:
          type: string
          maxLength: 200
          minLength: 1
          pattern: ^[^\x00]*$
          title: Name
          examples:
          - published
        features:
          items:
            type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00]*$
          type: array
          maxItems: 1000
          minItems: 1
          title: Features
          description: Their names or labels, in any letter case.
          examples:
          - - TP53
            - MYC
      additionalProperties: false
      type: object
      required:
      - name
      - features
      title: GivenList
    Groups:
      properties:
        finder:
          type: string
          enum:
          - dense
          - consensus
          title: Finder
          description: The Dense Group Finder, or the consensus of its runs on resampled samples.
          default: dense
        feature:
          type: string
          enum:
          - representative
          - virtual
          title: Feature
          description: A group enters as its member closest to the mean, or as the median of its members.
          default: representative
        ranking:
          type: string
          enum:
          - selector
          - drags
          title: Ranking
          description: '`drags` ranks groups by their members'' mean F; only for `f_statistic`.'
          default: selector
        neighbors:
          type: integer
          maximum: 100.0
          minimum: 1.0
          title: Neighbors
          description: The bandwidth is the mean distance to this nearest other feature.
          default: 5
        max_bandwidth:
          type: number
          exclusiveMaximum: 1.0
          exclusiveMinimum: 0.0
          title: Max Bandwidth
          description: Cap on the bandwidth; 0.9 is the distance of two features that correlate by 0.595.
          default: 0.9
        min_size:
          type: integer
          minimum: 1.0
          title: Min Size
          description: Smaller groups are left out.
          default: 1
        keep_ungrouped:
          type: boolean
          title: Keep Ungrouped
          description: Let each feature that is in no group stand alone, instead of leaving it out.
          default: false
        runs:
          type: integer
          maximum: 32.0
          minimum: 2.0
          title: Runs
          description: 'For `consensus`: the number of resampled runs.'
          default: 10
      additionalProperties: false
      type: object
      title: Groups
      description: Find groups of correlated features first, and select among the groups.
    Health:
      properties:
        status:
          type: string
          const: ok
          title: Status
      additionalProperties: false
      type: object
      required:
      - status
      title: Health
    Horizon:
      properties:
        time:
          type: number
          title: Time
        hazard:
          type: number
          title: Hazard
      additionalProperties: false
      type: object
      required:
      - time
      - hazard
      title: Horizon
      description: The risk of an event by `time` is 1 − exp(−`hazard` · exp(score)).
    Interval:
      properties:
        value:
          type: number
          title: Value
        low:
          type: number
          title: Low
        high:
          type: number
          title: High
      additionalProperties: false
      type: object
      required:
      - value
      - low
      - high
      title: Interval
      description: A figure with its 95% interval.
    Job:
      properties:
        id:
          type: string
          title: Id
          examples:
          - job_0665c1a2b3c4d59f8e7d6c5b4a392817
        status:
          $ref: '#/components/schemas/JobStatus'
        done:
          type: boolean
          title: Done
          description: Whether the status is final. Poll until it is.
        progress:
          type: number
          title: Progress
          description: From 0 to 1, by estimated work.
          examples:
          - 0.4
        waiting_for:
          anyOf:
          - $ref: '#/components/schemas/Waiting'
          - type: 'null'
          description: Given while the status is `waiting`.
        error:
          anyOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
          description: Why the job failed.
        verdict:
          anyOf:
          - $ref: '#/components/schemas/Verdict'
          - type: 'null'
          description: That of the result, as soon as it is known.
        answer:
          anyOf:
          - $ref: '#/components/schemas/Answer'
          - type: 'null'
          description: 'Given while the job still runs, unless it depends on the comparison of selectors.
            From then

            on `/signature` and `/predictions` work. Null in a job that a version before 0.3 ran.'
        dataset_id:
          type: string
          title: Dataset Id
          description: The data set studied.
        test_dataset_id:
          anyOf:
          - type: string
          - type: 'null'
          title: Test Dataset Id
          description: The data set that accuracy is taken on, if not the samples left out.
        spec:
          additionalProperties: true
          type: object
          title: Spec
          description: The study, with every default filled in.
        tags:
          patternProperties:
            ^[^\x00]*$:
              type: string
              maxLength: 256
              pattern: ^[^\x00]*$
          propertyNames:
            maxLength: 64
            minLength: 1
          type: object
          maxProperties: 32
          title: Tags
          description: As submitted.
          examples:
          - lims_batch: B-17
        created_at:
          type: string
          format: date-time
          title: Created At
        started_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Started At
          description: When a worker first took it up.
        finished_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Finished At
          description: When it became `done`.
      additionalProperties: false
      type: object
      required:
      - id
      - status
      - done
      - progress
      - error
      - dataset_id
      - test_dataset_id
      - spec
      - tags
      - created_at
      - started_at
      - finished_at
      title: Job
      description: A submitted study and how far it has come.
    JobRequest:
      properties:
        preset:
          anyOf:
          - type: string
            enum:
            - stability_study
            - ses
          - type: 'null'
          title: Preset
          description: A paper's study. Fields given beside it win.
        contrast:
          anyOf:
          - $ref: '#/components/schemas/Question'
          - type: 'null'
          description: What to ask, if not whether the features bear on the outcome as it was uploaded.
          examples:
          - null
        pattern:
          anyOf:
          - type: string
            enum:
            - level
            - change
          - type: string
            const: auto
          title: Pattern
          description: 'Where subjects are followed over visits: whether to study each one''s level or
            its change.

            With `auto` the verdict covers both, and the list follows the one with more evidence.'
          default: auto
        blocks:
          anyOf:
          - items:
              type: string
            type: array
            maxItems: 100
            minItems: 1
          - type: 'null'
          title: Blocks
          description: The blocks to study, by name; by default all. Samples that have none of them are
            left out.
          examples:
          - null
        selectors:
          anyOf:
          - items:
              oneOf:
              - $ref: '#/components/schemas/CoxScore'
              - $ref: '#/components/schemas/DiffCriterion'
              - $ref: '#/components/schemas/ElasticNet'
              - $ref: '#/components/schemas/FStatistic'
              - $ref: '#/components/schemas/ModeratedT'
              - $ref: '#/components/schemas/Mrmr'
              - $ref: '#/components/schemas/MutualInformation'
              - $ref: '#/components/schemas/Panel'
              - $ref: '#/components/schemas/RandomForest'
              - $ref: '#/components/schemas/Relief'
              - $ref: '#/components/schemas/ReliefF'
              - $ref: '#/components/schemas/Svm'
              - $ref: '#/components/schemas/SvmRfe'
              - $ref: '#/components/schemas/Wilcoxon'
              - $ref: '#/components/schemas/External'
              discriminator:
                propertyName: method
                mapping:
                  cox_score: '#/components/schemas/CoxScore'
                  diff_criterion: '#/components/schemas/DiffCriterion'
                  elastic_net: '#/components/schemas/ElasticNet'
                  external: '#/components/schemas/External'
                  f_statistic: '#/components/schemas/FStatistic'
                  moderated_t: '#/components/schemas/ModeratedT'
                  mrmr: '#/components/schemas/Mrmr'
                  mutual_information: '#/components/schemas/MutualInformation'
                  panel: '#/components/schemas/Panel'
                  random_forest: '#/components/schemas/RandomForest'
                  relief: '#/components/schemas/Relief'
                  relieff: '#/components/schemas/ReliefF'
                  svm: '#/components/schemas/Svm'
                  svm_rfe: '#/components/schemas/SvmRfe'
                  wilcoxon: '#/components/schemas/Wilcoxon'
            type: array
            maxItems: 64
            minItems: 1
          - type: 'null'
          title: Selectors
          description: The selectors to compare, all on the same splits.
          examples:
          - - method: f_statistic
            - ensemble:
                bags: 40
              method: svm_rfe
        resampling:
          $ref: '#/components/schemas/Resampling'
          default:
            scheme: cv
            repeats: 10
            compare: pairwise
        preprocessing:
          anyOf:
          - $ref: '#/components/schemas/Preprocessing'
          - type: 'null'
          description: By default the steps of the data set's assay. `{}` leaves the values as they are.
        covariates:
          anyOf:
          - items:
              type: string
            type: array
            maxItems: 200
          - type: 'null'
          title: Covariates
          description: 'The columns to adjust for. By default, the data set''s batch, cohort and covariates,
            the

            rivals that act on its features and come before the outcome or are balanced over it, and its

            subject where a subject has several outcomes. `[]` turns the adjustment off.'
          examples:
          - - age
            - plate
        decline:
          items:
            type: string
          type: array
          maxItems: 200
          title: Decline
          description: 'Columns that follow from the outcome. Neither the study nor its second analysis
            adjusts for

            them. `the choice of features` says that the features were not picked on these samples.'
          default: []
          examples:
          - - symptoms
        second_analysis:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Second Analysis
          description: 'Whether to test again beside the other columns that go with the outcome, and say
            if the

            answer depends on them. By default it is on, unless `covariates` is `[]`.'
        top_k:
          anyOf:
          - items:
              type: integer
              minimum: 1.0
            type: array
            maxItems: 50
            minItems: 1
          - type: 'null'
          title: Top K
          description: List lengths; by default 1, 2, 3, 5, 10, 20 and 50, as far as there are features.
          examples:
          - - 10
            - 50
        max_features:
          anyOf:
          - type: integer
            minimum: 1.0
          - type: 'null'
          title: Max Features
          description: The recommended list is no longer than this; by default 20, or the shortest of
            `top_k`.
        measures:
          anyOf:
          - items:
              type: string
              enum:
              - dice
              - jaccard
              - ochiai
              - subset_hamming
              - phi
              - lustgarten
              - kuncheva
              - kappa
              - unadjusted
              - wald
              - nogueira
              - davis
              - novovicova
              - somol
              - matched_correlation
              - zucknick
              - sechidis
              - yu
              - intersection_count
              - intersection_mean
              - intersection_greedy
              - intersection_mbm
              - spearman
              - kendall
              - hamming
              - cosine
              - pearson
            type: array
            maxItems: 100
            minItems: 1
          - type: 'null'
          title: Measures
          description: Stability measures; by default `dice`, `matched_correlation`, `nogueira` and `spearman`.
        similarity_threshold:
          type: number
          maximum: 1.0
          exclusiveMinimum: 0.0
          title: Similarity Threshold
          description: The correlation from which `zucknick`, `sechidis`, `yu` and `intersection_*` give
            credit.
          default: 0.9
        classifiers:
          anyOf:
          - items:
              type: string
              enum:
              - ridge
              - svm
              - knn
            type: array
            maxItems: 10
          - type: 'null'
          title: Classifiers
          description: Predictors to score each list with on held-out samples; by default all that fit.
        class_weight:
          type: string
          enum:
          - balanced
          - none
          title: Class Weight
          description: Whether the predictors weigh the classes equally, or the samples.
          default: balanced
        permutations:
          type: integer
          maximum: 1000.0
          minimum: 0.0
          title: Permutations
          description: Reruns with shuffled outcomes, for `chance` and `p_value`. 0 turns off the verdict
            too.
          default: 20
        max_permutations:
          anyOf:
          - type: integer
            maximum: 1000.0
            minimum: 0.0
          - type: 'null'
          title: Max Permutations
          description: 'A figure whose call is close gets up to this many shuffles in all. By default
            100, where

            there are 19 `permutations` or more and no selector is `external`.'
        sample_sizes:
          anyOf:
          - items:
              type: integer
              minimum: 1.0
            type: array
            maxItems: 20
            minItems: 1
          - type: 'null'
          title: Sample Sizes
          description: Run the design on stratified subsets of these sizes; by default on all samples.
        forecast:
          anyOf:
          - $ref: '#/components/schemas/Forecast'
          - type: string
            const: auto
          - type: 'null'
          title: Forecast
          description: 'Add rows with the metric `replication`, and the sample size that a target overlap
            needs.

            With `auto`, a study gets that if it is large enough. Null turns it off.'
          default: auto
        decision:
          anyOf:
          - $ref: '#/components/schemas/Decision'
          - type: 'null'
          description: 'For classes: give the signature a threshold, which `predicted` then follows.'
        horizon:
          anyOf:
          - type: number
            exclusiveMinimum: 0.0
          - type: 'null'
          title: Horizon
          description: 'For survival: give each prediction the `risk` of an event by this time.'
          examples:
          - null
        subgroups:
          items:
            type: string
          type: array
          maxItems: 20
          title: Subgroups
          description: 'Columns within whose levels the signature''s performance is given, beside sex,
            cohort and

            batch. A number is split at its median.'
          default: []
          examples:
          - []
        lists:
          items:
            $ref: '#/components/schemas/GivenList'
          type: array
          maxItems: 20
          title: Lists
          description: 'Your own lists, such as a published signature. Each is scored on the study''s
            folds, beside

            the recommended list and random lists of its length, and gets a signature.'
          default: []
          examples:
          - []
        test_scale:
          type: string
          enum:
          - auto
          - as_is
          title: Test Scale
          description: With `auto`, a test set that was measured on another scale is put on the data set's.
          default: auto
        sample_order:
          type: string
          enum:
          - canonical
          - file
          title: Sample Order
          description: 'With `canonical`, neither the order of the rows nor the classes'' names changes
            the splits.

            `file` draws them from the file''s order and the classes'' alphabetical order.'
          default: canonical
        seed:
          type: integer
          exclusiveMaximum: 9007199254740992.0
          minimum: 0.0
          title: Seed
          description: The same job with the same seed gives the same result.
          default: 0
        dataset_id:
          type: string
          pattern: ^[\w-]{1,64}$
          title: Dataset Id
          description: The data set to study.
          examples:
          - ds_0665c1a2b3c4d59f8e7d6c5b4a392817
        test_dataset_id:
          anyOf:
          - type: string
            pattern: ^[\w-]{1,64}$
            examples:
            - ds_0665c1a2b3c4d59f8e7d6c5b4a392817
          - type: 'null'
          title: Test Dataset Id
          description: 'A data set to take accuracy on. If left out, the data set''s own test set, where
            it has one.

            Null takes accuracy on the samples that each replicate leaves out.'
        tags:
          patternProperties:
            ^[^\x00]*$:
              type: string
              maxLength: 256
              pattern: ^[^\x00]*$
          propertyNames:
            maxLength: 64
            minLength: 1
          type: object
          maxProperties: 32
          title: Tags
          description: Your own labels, given back with the job. The list of jobs can be filtered by them.
          examples:
          - lims_batch: B-17
        webhook:
          anyOf:
          - $ref: '#/components/schemas/Webhook'
          - type: 'null'
      additionalProperties: false
      type: object
      required:
      - dataset_id
      title: JobRequest
      description: A study to run. Only `dataset_id` is required, and the defaults suit the data set.
      examples:
      - dataset_id: ds_0665c1a2b3c4d59f8e7d6c5b4a392817
    JobStatus:
      type: string
      enum:
      - waiting
      - queued
      - running
      - canceling
      - succeeded
      - failed
      - canceled
      title: JobStatus
      description: 'A job goes from `queued` to `running` to one of `succeeded`, `failed` and `canceled`.


        One with outside selectors is `waiting` first, until all their tasks are answered. A job is

        `canceling` from the request to cancel until its last worker has let go.'
    JsonUpload:
      additionalProperties: false
      description: A data set in full. Ids and labels may be numbers, and are kept as text.
      examples:
      - features:
        - TP53
        - MYC
        labels:
        - tumour
        - normal
        - tumour
        - normal
        - tumour
        - normal
        name: Colon biopsies
        samples:
        - S1
        - S2
        - S3
        - S4
        - S5
        - S6
        values:
        - - 7.1
          - 2.0
        - - 3.2
          - 2.6
        - - 6.8
          - 2.4
        - - 2.9
          - 2.2
        - - 7.4
          - 1.9
        - - 3.5
          - 2.1
      properties:
        true_features:
          anyOf:
          - items:
              minLength: 1
              type: string
            type: array
          - type: 'null'
          default: null
          description: The features known to decide the class.
          title: True Features
        relevant_features:
          anyOf:
          - items:
              minLength: 1
              type: string
            type: array
          - type: 'null'
          default: null
          description: Features that stand in for the true ones. The true ones always count as relevant.
          title: Relevant Features
        keep:
          anyOf:
          - items:
              minLength: 1
              type: string
            type: array
          - type: 'null'
          default: null
          description: Features, or numbers such as -9, to keep whatever they look like.
          title: Keep
        assay:
          anyOf:
          - enum:
            - counts
            - sparse_counts
            - proportions
            - intensities
            - log_intensities
            - ct
            - binary
            - other
            type: string
          - type: 'null'
          default: null
          description: The kind of measurement. By default, it is told from the file and its values.
          title: Assay
        classes:
          default: []
          description: Keep only the samples of these classes. It also confirms that numbers are classes.
          examples:
          - - tumor
            - normal
          items:
            minLength: 1
            type: string
          title: Classes
          type: array
        date_order:
          anyOf:
          - enum:
            - day_first
            - month_first
            - year_first
            type: string
          - type: 'null'
          default: null
          description: The order of a date's parts, where `03/04/2024` could be read either way.
          title: Date Order
        visit_order:
          default: []
          description: The visits, from the first to the last. By default, their names must show the order.
          examples:
          - - early
            - late
          items:
            minLength: 1
            type: string
          title: Visit Order
          type: array
        event_value:
          default: []
          description: The values that mean an event. All others are censored.
          examples:
          - - '2'
          items:
            minLength: 1
            type: string
          title: Event Value
          type: array
        name:
          anyOf:
          - maxLength: 255
            pattern: ^[^\x00]*$
            type: string
          - type: 'null'
          default: null
          description: For your own use. By default, the file's name.
          examples:
          - Colon biopsies
          title: Name
        revisable:
          default: true
          description: Whether to keep the upload for revisions. It is kept whole, whatever `ignore` says.
          title: Revisable
          type: boolean
        features:
          description: Names of the columns.
          examples:
          - - TP53
            - BRCA1
          items:
            minLength: 1
            type: string
          title: Features
          type: array
        samples:
          description: Ids of the rows.
          examples:
          - - S1
            - S2
            - S3
            - S4
          items:
            minLength: 1
            type: string
          title: Samples
          type: array
        labels:
          anyOf:
          - items:
              anyOf:
              - minLength: 1
                type: string
              - type: 'null'
            type: array
          - type: 'null'
          default: null
          description: 'Each sample''s class. Give this, or `responses`, or `times` and `events`. A sample
            whose

            outcome is null is left out.'
          examples:
          - - tumour
            - normal
            - tumour
            - normal
          title: Labels
        responses:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          default: null
          description: Each sample's continuous outcome.
          examples:
          - null
          title: Responses
        times:
          anyOf:
          - items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          - type: 'null'
          default: null
          description: Each sample's survival time.
          examples:
          - null
          title: Times
        events:
          anyOf:
          - items:
              anyOf:
              - type: boolean
              - minLength: 1
                type: string
              - type: 'null'
            type: array
          - type: 'null'
          default: null
          description: 'Whether each time ended in an event: 1 or 0, true or false, `dead` or `alive`.'
          examples:
          - null
          title: Events
        values:
          description: A row a sample. Null is a missing value.
          examples:
          - - - 7.1
              - 2.0
            - - 3.2
              - null
            - - 6.8
              - 2.4
            - - 2.9
              - 2.2
          items:
            items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          title: Values
          type: array
        subjects:
          anyOf:
          - items:
              minLength: 1
              type: string
            type: array
          - type: 'null'
          default: null
          description: Each sample's subject. One subject's samples stay together in every split.
          title: Subjects
        batches:
          anyOf:
          - items:
              anyOf:
              - minLength: 1
                type: string
              - type: 'null'
            type: array
          - type: 'null'
          default: null
          description: Each sample's batch.
          title: Batches
        cohorts:
          anyOf:
          - items:
              anyOf:
              - minLength: 1
                type: string
              - type: 'null'
            type: array
          - type: 'null'
          default: null
          description: Each sample's cohort.
          title: Cohorts
        visits:
          anyOf:
          - items:
              anyOf:
              - minLength: 1
                type: string
              - type: 'null'
            type: array
          - type: 'null'
          default: null
          description: Each sample's visit, for subjects who are followed over time.
          title: Visits
        cell_types:
          anyOf:
          - items:
              anyOf:
              - minLength: 1
                type: string
              - type: 'null'
            type: array
          - type: 'null'
          default: null
          description: Each row's type, where rows are single cells. They are summed by specimen.
          title: Cell Types
        covariates:
          additionalProperties:
            items:
              anyOf:
              - type: boolean
              - minLength: 1
                type: string
              - type: 'null'
            type: array
          default: {}
          description: 'What jobs adjust for, by name: numbers or levels. Null is a missing value.'
          examples:
          - age:
            - 61
            - 54
            - null
            - 70
          maxProperties: 1000
          propertyNames:
            minLength: 1
          title: Covariates
          type: object
        clinical:
          default: []
          description: Those of `covariates` that are known predictors, and stay in the signature.
          items:
            minLength: 1
            type: string
          maxItems: 1000
          title: Clinical
          type: array
      required:
      - features
      - samples
      - values
      title: JsonUpload
      type: object
    KnownSamples:
      properties:
        file:
          type: string
          format: binary
          title: File
          description: In any format that an upload takes.
        annotations:
          type: string
          format: binary
          title: Annotations
          description: A sample sheet with the covariates.
        blocks:
          items:
            type: string
            format: binary
          type: array
          title: Blocks
          description: Further files, where the signature needs several blocks. Each is known by its features.
          examples:
          - []
        orientation:
          type: string
          enum:
          - samples_in_rows
          - features_in_rows
          title: Orientation
          description: What a row of the table is.
          examples:
          - ''
        header_row:
          type: integer
          minimum: 1.0
          title: Header Row
          description: The row that names the columns, counted as an editor shows it. For example, `5`.
          examples:
          - ''
        sample_ids:
          type: string
          title: Sample Ids
          description: The column that names the samples, in a long table or where a row is a sample.
            For example, `SampleID`.
          examples:
          - ''
        feature_names:
          type: string
          title: Feature Names
          description: The column that names the features, in a long table or where a row is a feature.
            For example, `Gene names`.
          examples:
          - ''
        long_values:
          type: string
          title: Long Values
          description: The column of values in a long table, which has a row for each sample and feature.
            For example, `NPX`.
          examples:
          - ''
        sample_columns:
          type: string
          maxLength: 10000
          title: Sample Columns
          description: A regular expression for the columns that are samples. Its group, if any, is their
            id. For example, `^iBAQ (.+)`.
          examples:
          - ''
        missing:
          items:
            type: string
            minLength: 1
          type: array
          title: Missing
          description: Further words or numbers that mean a missing value. For example, `<LOD`.
          examples:
          - []
        layer:
          type: string
          title: Layer
          description: The layer of an h5ad file, or `raw`. By default, X. For example, `counts`.
          examples:
          - ''
        sheet:
          type: string
          title: Sheet
          description: The worksheet of a workbook. For example, `Counts`.
          examples:
          - ''
        decimal:
          type: string
          enum:
          - point
          - comma
          title: Decimal
          description: The decimal mark, for a table in which `1,234` or `1.234` could be read either
            way.
          examples:
          - ''
        date_order:
          type: string
          enum:
          - day_first
          - month_first
          - year_first
          title: Date Order
          description: The order of a date's parts, where `03/04/2024` could be read either way.
          examples:
          - ''
        encoding:
          type: string
          maxLength: 40
          title: Encoding
          description: The encoding of text that is not UTF-8. By default, it is told from the text. For
            example, `cp1250`.
          examples:
          - ''
        n_features:
          type: integer
          minimum: 1.0
          title: N Features
          description: The width of an svmlight file. By default, its highest index. For example, `784`.
          examples:
          - ''
        ignore:
          items:
            type: string
            minLength: 1
          type: array
          title: Ignore
          description: Columns or rows to leave out, by name. For example, `age`.
          examples:
          - []
        cell_type:
          type: string
          title: Cell Type
          description: The column of cell types, where rows are single cells. They are summed by specimen.
            For example, `cell_type`.
          examples:
          - ''
        label:
          type: string
          title: Label
          description: The column, row or GEO characteristic that holds the classes. For example, `class`.
          examples:
          - ''
        response:
          type: string
          title: Response
          description: The column that holds a continuous outcome. For example, `yield`.
          examples:
          - ''
        time:
          type: string
          title: Time
          description: The column of survival times. It goes with `event`. For example, `OS_MONTHS`.
          examples:
          - ''
        event:
          type: string
          title: Event
          description: The column that says whether each time ended in an event (1) or was censored (0).
            For example, `OS_STATUS`.
          examples:
          - ''
        other_time:
          type: string
          title: Other Time
          description: A second column of times, for the samples that have none in `time`. For example,
            `days_to_last_follow_up`.
          examples:
          - ''
        event_value:
          items:
            type: string
            minLength: 1
          type: array
          title: Event Value
          description: The values in `event` that mean an event. All others are censored. For example,
            `2`.
          examples:
          - []
        subject:
          type: string
          title: Subject
          description: The column of subjects. One subject's samples stay together in every split. For
            example, `patient`.
          examples:
          - ''
        assay:
          type: string
          enum:
          - counts
          - sparse_counts
          - proportions
          - intensities
          - log_intensities
          - ct
          - binary
          - other
          title: Assay
          description: The kind of measurement. By default, it is told from the values and from the study's.
          examples:
          - ''
        block_assays:
          items:
            type: string
          type: array
          title: Block Assays
          description: The assay of one of the signature's blocks, as `NAME=ASSAY`. For example, `mirna=ct`.
          examples:
          - []
        feature_map:
          type: string
          format: binary
          title: Feature Map
          description: 'A CSV file of two columns: the features'' names here, and in the study.'
        align:
          type: boolean
          title: Align
          description: Transfer the signature to each batch that has moved, without a look at its outcomes.
          examples:
          - ''
      additionalProperties: false
      type: object
      required:
      - file
      title: KnownSamples
      description: A table of samples with their outcome, which is looked for where the study had it.
    Layout:
      properties:
        format:
          type: string
          enum:
          - csv
          - tsv
          - geo
          - gct
          - adat
          - arff
          - svmlight
          - json
          - memory
          - xlsx
          - xlsb
          - xls
          - ods
          - parquet
          - h5ad
          - biom
          - 10x
          title: Format
          description: '`csv` also stands for text separated by semicolons, bars or spaces. `memory` is
            an

            array or a data frame that was given to the library.'
        vendor:
          anyOf:
          - type: string
          - type: 'null'
          title: Vendor
          description: The program whose export this is, if it was recognised.
          examples:
          - MaxQuant
        orientation:
          type: string
          enum:
          - samples_in_rows
          - features_in_rows
          title: Orientation
        sheet:
          anyOf:
          - type: string
          - type: 'null'
          title: Sheet
          description: The worksheet that was read.
        sample_ids:
          anyOf:
          - $ref: '#/components/schemas/Origin'
          - type: 'null'
          description: Null if the file has none, and the samples were numbered from 1.
        label:
          anyOf:
          - $ref: '#/components/schemas/Origin'
          - type: 'null'
          description: Null if the outcome is a `response`, or a `time` and an `event`.
        response:
          anyOf:
          - $ref: '#/components/schemas/Origin'
          - type: 'null'
        time:
          anyOf:
          - $ref: '#/components/schemas/Origin'
          - type: 'null'
        event:
          anyOf:
          - $ref: '#/components/schemas/Origin'
          - type: 'null'
        events:
          anyOf:
          - type: string
          - type: 'null'
          title: Events
          description: For survival, so that a column that was read the wrong way round shows.
          examples:
          - 94 died, 206 did not
        subject:
          anyOf:
          - $ref: '#/components/schemas/Origin'
          - type: 'null'
        batch:
          anyOf:
          - $ref: '#/components/schemas/Origin'
          - type: 'null'
          description: The first, where there are several.
        cohort:
          anyOf:
          - $ref: '#/components/schemas/Origin'
          - type: 'null'
        visit:
          anyOf:
          - $ref: '#/components/schemas/Origin'
          - type: 'null'
        cells:
          anyOf:
          - $ref: '#/components/schemas/Summing'
          - type: 'null'
          description: Given where the rows were single cells.
        covariates:
          items:
            $ref: '#/components/schemas/Origin'
          type: array
          title: Covariates
          default: []
        columns:
          items:
            $ref: '#/components/schemas/ColumnReading'
          type: array
          title: Columns
          description: The columns about the samples that the data set stores. The first 100.
          default: []
        visits:
          items:
            type: string
          type: array
          title: Visits
          description: From the first to the last. The first 100.
          default: []
          examples:
          - - baseline
            - week 12
        sets:
          items:
            $ref: '#/components/schemas/CollectionReading'
          type: array
          title: Sets
          description: Each collection of sets, and how much of it matched the features.
          default: []
        metadata:
          items:
            type: string
          type: array
          title: Metadata
          description: Columns and rows that describe samples or features, and are neither. The first
            100.
          default: []
          examples:
          - - Description
        ignored:
          items:
            type: string
          type: array
          title: Ignored
          description: What `ignore` or the audit left out. The first 100.
          default: []
          examples:
          - - age
        ignored_samples:
          items:
            type: string
          type: array
          title: Ignored Samples
          description: The samples that `ignore` left out. The first 100.
          default: []
          examples:
          - - S7
        label_candidates:
          items:
            type: string
          type: array
          title: Label Candidates
          description: Other columns that could be the `label`. The first 100.
          default: []
          examples:
          - - sex
        preview:
          $ref: '#/components/schemas/Preview'
      additionalProperties: false
      type: object
      required:
      - format
      - orientation
      - preview
      title: Layout
      description: How an upload was read.
    LengthPerformance:
      properties:
        metric:
          type: string
          enum:
          - auc
          - r2
          - c_index
          title: Metric
        value:
          type: number
          title: Value
        low:
          type: number
          title: Low
          description: The lower end of the 95% interval.
        high:
          type: number
          title: High
        uncorrected:
          type: number
          title: Uncorrected
          description: The list's own held-out figure. It is too high where the list won against others.
        basis:
          type: string
          enum:
          - resampling
          - test_set
          - cohorts
          title: Basis
          description: 'Which samples it was taken on: those held out, the test set, or each cohort in
            turn.'
        k:
          type: integer
          title: K
      additionalProperties: false
      type: object
      required:
      - metric
      - value
      - low
      - high
      - uncorrected
      - basis
      - k
      title: LengthPerformance
      description: That of the signature on the recommended selector's first k features.
    ListResult:
      properties:
        name:
          type: string
          title: Name
          examples:
          - recommended
        features:
          items:
            type: string
          type: array
          title: Features
        unmatched:
          items:
            type: string
          type: array
          title: Unmatched
          description: The names in a given list that no feature has.
          default: []
        performance:
          anyOf:
          - $ref: '#/components/schemas/Performance'
          - type: 'null'
        difference:
          anyOf:
          - $ref: '#/components/schemas/Interval'
          - type: 'null'
          description: Its performance less the recommended list's, on the same samples.
        random_share:
          anyOf:
          - type: number
          - type: 'null'
          title: Random Share
          description: The share of random lists of its length that do as well.
      additionalProperties: false
      type: object
      required:
      - name
      - features
      - performance
      - random_share
      title: ListResult
      description: One list on the study's held-out samples.
    MeasureEntry:
      properties:
        name:
          type: string
          title: Name
        description:
          type: string
          title: Description
        'on':
          type: string
          enum:
          - rankings
          - sets
          title: 'On'
          description: Whether it compares whole rankings or top-k lists.
        higher_is_better:
          type: boolean
          title: Higher Is Better
        uses_similarity:
          type: boolean
          title: Uses Similarity
          description: Whether it credits correlated features.
      additionalProperties: false
      type: object
      required:
      - name
      - description
      - 'on'
      - higher_is_better
      - uses_similarity
      title: MeasureEntry
    Metric:
      properties:
        selector:
          type: string
          title: Selector
          description: The selector's name, or `all_features` for the classifier with no selection.
          examples:
          - E-svm_rfe
        metric:
          type: string
          title: Metric
          description: The measure.
          examples:
          - dice
        k:
          anyOf:
          - type: integer
          - type: 'null'
          title: K
          description: Length of the feature list; null for measures on whole rankings.
          examples:
          - 50
        sample_size:
          type: integer
          title: Sample Size
          description: Samples in the cohort that was resampled; for `replication`, in each of two new
            cohorts.
          examples:
          - 62
        value:
          anyOf:
          - type: number
          - type: 'null'
          title: Value
          description: Mean over the repeats; null where undefined.
        low:
          anyOf:
          - type: number
          - type: 'null'
          title: Low
          description: 'Lower end of the 95% resampling error. It says nothing about a new cohort. For

            `replication`: of the 90% interval, which covers the pilot''s own sampling error.'
        high:
          anyOf:
          - type: number
          - type: 'null'
          title: High
          description: Upper end of the same interval.
        chance:
          anyOf:
          - type: number
          - type: 'null'
          title: Chance
          description: The same figure with shuffled labels.
        p_value:
          anyOf:
          - type: number
          - type: 'null'
          title: P Value
          description: Share of the shuffles that did as well as the median repeat, the real outcome included.
        above_chance:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Above Chance
          description: Whether p ≤ 0.05; null where there are too few permutations to tell.
        standing:
          anyOf:
          - type: string
            enum:
            - best
            - tied
            - worse
          - type: 'null'
          title: Standing
          description: 'Among the selectors: `tied` where a paired t-test (p = 0.01) cannot tell it from
            the best.

            Null behind the best where there are too few repeats for that test.'
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
          description: Why a figure is null.
      additionalProperties: false
      type: object
      required:
      - selector
      - metric
      - k
      - sample_size
      - value
      title: Metric
      description: One figure. All figures of a study share these columns, so they load as one table.
    ModeratedT:
      properties:
        method:
          type: string
          const: moderated_t
          title: Method
          default: moderated_t
        name:
          anyOf:
          - type: string
            maxLength: 80
            minLength: 1
          - type: 'null'
          title: Name
          description: Its name in the results; by default the method behind `E-`, `G-` or `GE-`.
        ensemble:
          anyOf:
          - $ref: '#/components/schemas/Ensemble'
          - type: 'null'
        groups:
          anyOf:
          - $ref: '#/components/schemas/Groups'
          - type: 'null'
        trend:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Trend
          description: Whether the prior variance follows the features' means; by default for counts.
      additionalProperties: false
      type: object
      title: ModeratedT
      description: The absolute t, or the F, with each variance shrunk towards that of the other features.
    Mrmr:
      properties:
        method:
          type: string
          const: mrmr
          title: Method
          default: mrmr
        name:
          anyOf:
          - type: string
            maxLength: 80
            minLength: 1
          - type: 'null'
          title: Name
          description: Its name in the results; by default the method behind `E-`, `G-` or `GE-`.
        ensemble:
          anyOf:
          - $ref: '#/components/schemas/Ensemble'
          - type: 'null'
        groups:
          anyOf:
          - $ref: '#/components/schemas/Groups'
          - type: 'null'
        depth:
          anyOf:
          - type: integer
            minimum: 1.0
          - type: 'null'
          title: Depth
          description: Features to pick; by default 50 or the largest k, whichever is more.
        criterion:
          type: string
          enum:
          - quotient
          - difference
          title: Criterion
          description: F over the mean absolute correlation, or F less it.
          default: quotient
      additionalProperties: false
      type: object
      title: Mrmr
      description: Pick features one by one, for a high F and a low mean correlation with those picked.
    MutualInformation:
      properties:
        method:
          type: string
          const: mutual_information
          title: Method
          default: mutual_information
        name:
          anyOf:
          - type: string
            maxLength: 80
            minLength: 1
          - type: 'null'
          title: Name
          description: Its name in the results; by default the method behind `E-`, `G-` or `GE-`.
        ensemble:
          anyOf:
          - $ref: '#/components/schemas/Ensemble'
          - type: 'null'
        groups:
          anyOf:
          - $ref: '#/components/schemas/Groups'
          - type: 'null'
        bins:
          type: integer
          maximum: 100.0
          minimum: 2.0
          title: Bins
          description: A feature with more distinct values is cut into this many equal-frequency bins.
          default: 5
      additionalProperties: false
      type: object
      title: MutualInformation
      description: Mutual information with the class in nats, exact from the contingency table.
    NetBenefit:
      properties:
        risk:
          type: number
          title: Risk
        signature:
          type: number
          title: Signature
        treat_all:
          type: number
          title: Treat All
        clinical:
          anyOf:
          - type: number
          - type: 'null'
          title: Clinical
          description: Of the clinical predictors alone, if there are any.
      additionalProperties: false
      type: object
      required:
      - risk
      - signature
      - treat_all
      - clinical
      title: NetBenefit
      description: True positives a sample, less false ones at the odds of the risk at which one would
        act.
    NewSamples:
      properties:
        file:
          type: string
          format: binary
          title: File
          description: In any format that an upload takes.
        annotations:
          type: string
          format: binary
          title: Annotations
          description: A sample sheet with the covariates.
        blocks:
          items:
            type: string
            format: binary
          type: array
          title: Blocks
          description: Further files, where the signature needs several blocks. Each is known by its features.
          examples:
          - []
        orientation:
          type: string
          enum:
          - samples_in_rows
          - features_in_rows
          title: Orientation
          description: What a row of the table is.
          examples:
          - ''
        header_row:
          type: integer
          minimum: 1.0
          title: Header Row
          description: The row that names the columns, counted as an editor shows it. For example, `5`.
          examples:
          - ''
        sample_ids:
          type: string
          title: Sample Ids
          description: The column that names the samples, in a long table or where a row is a sample.
            For example, `SampleID`.
          examples:
          - ''
        feature_names:
          type: string
          title: Feature Names
          description: The column that names the features, in a long table or where a row is a feature.
            For example, `Gene names`.
          examples:
          - ''
        long_values:
          type: string
          title: Long Values
          description: The column of values in a long table, which has a row for each sample and feature.
            For example, `NPX`.
          examples:
          - ''
        sample_columns:
          type: string
          maxLength: 10000
          title: Sample Columns
          description: A regular expression for the columns that are samples. Its group, if any, is their
            id. For example, `^iBAQ (.+)`.
          examples:
          - ''
        missing:
          items:
            type: string
            minLength: 1
          type: array
          title: Missing
          description: Further words or numbers that mean a missing value. For example, `<LOD`.
          examples:
          - []
        layer:
          type: string
          title: Layer
          description: The layer of an h5ad file, or `raw`. By default, X. For example, `counts`.
          examples:
          - ''
        sheet:
          type: string
          title: Sheet
          description: The worksheet of a workbook. For example, `Counts`.
          examples:
          - ''
        decimal:
          type: string
          enum:
          - point
          - comma
          title: Decimal
          description: The decimal mark, for a table in which `1,234` or `1.234` could be read either
            way.
          examples:
          - ''
        date_order:
          type: string
          enum:
          - day_first
          - month_first
          - year_first
          title: Date Order
          description: The order of a date's parts, where `03/04/2024` could be read either way.
          examples:
          - ''
        encoding:
          type: string
          maxLength: 40
          title: Encoding
          description: The encoding of text that is not UTF-8. By default, it is told from the text. For
            example, `cp1250`.
          examples:
          - ''
        n_features:
          type: integer
          minimum: 1.0
          title: N Features
          description: The width of an svmlight file. By default, its highest index. For example, `784`.
          examples:
          - ''
        ignore:
          items:
            type: string
            minLength: 1
          type: array
          title: Ignore
          description: Columns or rows to leave out, by name. For example, `age`.
          examples:
          - []
        cell_type:
          type: string
          title: Cell Type
          description: The column of cell types, where rows are single cells. They are summed by specimen.
            For example, `cell_type`.
          examples:
          - ''
        assay:
          type: string
          enum:
          - counts
          - sparse_counts
          - proportions
          - intensities
          - log_intensities
          - ct
          - binary
          - other
          title: Assay
          description: The kind of measurement. By default, it is told from the values and from the study's.
          examples:
          - ''
        block_assays:
          items:
            type: string
          type: array
          title: Block Assays
          description: The assay of one of the signature's blocks, as `NAME=ASSAY`. For example, `mirna=ct`.
          examples:
          - []
        feature_map:
          type: string
          format: binary
          title: Feature Map
          description: 'A CSV file of two columns: the features'' names here, and in the study.'
        align:
          type: boolean
          title: Align
          description: Transfer the signature to each batch that has moved, without a look at its outcomes.
          examples:
          - ''
      type: object
      required:
      - file
      title: NewSamples
      description: A table of samples to score. The other fields settle what the file leaves open.
    Notice:
      properties:
        code:
          type: string
          title: Code
          description: A stable slug for programs.
          examples:
          - tie_at_boundary
        message:
          type: string
          title: Message
          description: What was seen and what it means, in plain words.
        selector:
          anyOf:
          - type: string
          - type: 'null'
          title: Selector
          description: The selector concerned, if only one is.
        count:
          anyOf:
          - type: integer
          - type: 'null'
          title: Count
          description: How many values, features or replicates it is about.
      additionalProperties: false
      type: object
      required:
      - code
      - message
      title: Notice
      description: Something the user should know before trusting the figures.
    Offer:
      properties:
        fields:
          additionalProperties:
            type: string
          type: object
          title: Fields
          description: Send the request again with these, to choose it.
          examples:
          - label: title
            label_pattern: (ctl|case)
        description:
          type: string
          title: Description
          description: What it would give.
          examples:
          - 'Part of title: ctl 6, case 6'
      additionalProperties: false
      type: object
      required:
      - fields
      - description
      title: Offer
      description: One way to read the input.
    Origin:
      properties:
        source:
          type: string
          enum:
          - file
          - annotations
          title: Source
          description: The form field that brought it.
        name:
          type: string
          title: Name
          description: Its column, row or characteristic; empty if that has no name.
          examples:
          - class
      additionalProperties: false
      type: object
      required:
      - source
      - name
      title: Origin
      description: Where something about the samples was found.
    OutsideMetric:
      properties:
        metric:
          type: string
          title: Metric
        k:
          anyOf:
          - type: integer
          - type: 'null'
          title: K
          description: Where the rankings were cut, if they were.
        value:
          anyOf:
          - type: number
          - type: 'null'
          title: Value
        variance:
          anyOf:
          - type: number
          - type: 'null'
          title: Variance
          description: 'For `nogueira`: the estimate''s variance, if the runs'' samples were drawn independently.'
        low:
          anyOf:
          - type: number
          - type: 'null'
          title: Low
          description: 'For `nogueira`: the lower end of the 95% interval.'
        high:
          anyOf:
          - type: number
          - type: 'null'
          title: High
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
          description: Why the value is null.
      additionalProperties: false
      type: object
      required:
      - metric
      - k
      - value
      title: OutsideMetric
      description: One measure of the selections.
    Overlap:
      properties:
        between:
          type: string
          enum:
          - resamples
          - cohorts
          title: Between
        sets:
          type: number
          title: Sets
        sets_chance:
          type: number
          title: Sets Chance
          description: The same with shuffled outcomes.
        features:
          type: number
          title: Features
          description: Ranked by their own tests.
        features_chance:
          type: number
          title: Features Chance
      additionalProperties: false
      type: object
      required:
      - between
      - sets
      - sets_chance
      - features
      - features_chance
      title: Overlap
      description: The share of their best sets, and of their best features, that two studies have in
        common.
    Page_Association_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Association'
          type: array
          title: Items
        next_page_token:
          anyOf:
          - type: string
          - type: 'null'
          title: Next Page Token
          description: Pass it as `page_token` for the next page. Null on the last.
      additionalProperties: false
      type: object
      required:
      - items
      - next_page_token
      title: Page[Association]
    Page_DatasetInfo_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/DatasetInfo'
          type: array
          title: Items
        next_page_token:
          anyOf:
          - type: string
          - type: 'null'
          title: Next Page Token
          description: Pass it as `page_token` for the next page. Null on the last.
      additionalProperties: false
      type: object
      required:
      - items
      - next_page_token
      title: Page[DatasetInfo]
    Page_Job_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Job'
          type: array
          title: Items
        next_page_token:
          anyOf:
          - type: string
          - type: 'null'
          title: Next Page Token
          description: Pass it as `page_token` for the next page. Null on the last.
      additionalProperties: false
      type: object
      required:
      - items
      - next_page_token
      title: Page[Job]
    Page_RankingRecord_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/RankingRecord'
          type: array
          title: Items
        next_page_token:
          anyOf:
          - type: string
          - type: 'null'
          title: Next Page Token
          description: Pass it as `page_token` for the next page. Null on the last.
      additionalProperties: false
      type: object
      required:
      - items
      - next_page_token
      title: Page[RankingRecord]
    Page_ReplicateRecord_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/ReplicateRecord'
          type: array
          title: Items
        next_page_token:
          anyOf:
          - type: string
          - type: 'null'
          title: Next Page Token
          description: Pass it as `page_token` for the next page. Null on the last.
      additionalProperties: false
      type: object
      required:
      - items
      - next_page_token
      title: Page[ReplicateRecord]
    Page_SetRecord_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/SetRecord'
          type: array
          title: Items
        next_page_token:
          anyOf:
          - type: string
          - type: 'null'
          title: Next Page Token
          description: Pass it as `page_token` for the next page. Null on the last.
      additionalProperties: false
      type: object
      required:
      - items
      - next_page_token
      title: Page[SetRecord]
    Page_Task_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Task'
          type: array
          title: Items
        next_page_token:
          anyOf:
          - type: string
          - type: 'null'
          title: Next Page Token
          description: Pass it as `page_token` for the next page. Null on the last.
      additionalProperties: false
      type: object
      required:
      - items
      - next_page_token
      title: Page[Task]
    Panel:
      properties:
        method:
          type: string
          const: panel
          title: Method
          default: panel
        name:
          anyOf:
          - type: string
            maxLength: 80
            minLength: 1
          - type: 'null'
          title: Name
          description: Its name in the results; by default the method behind `E-`, `G-` or `GE-`.
        ensemble:
          anyOf:
          - $ref: '#/components/schemas/Ensemble'
          - type: 'null'
        groups:
          anyOf:
          - $ref: '#/components/schemas/Groups'
          - type: 'null'
        depth:
          anyOf:
          - type: integer
            minimum: 1.0
          - type: 'null'
          title: Depth
          description: Features to pick; by default 50 or the largest k, whichever is more.
      additionalProperties: false
      type: object
      title: Panel
      description: Pick the features that reproduce a reference model of all features, not the noisy outcome.
    Performance:
      properties:
        metric:
          type: string
          enum:
          - auc
          - r2
          - c_index
          title: Metric
        value:
          type: number
          title: Value
        low:
          type: number
          title: Low
          description: The lower end of the 95% interval.
        high:
          type: number
          title: High
        uncorrected:
          type: number
          title: Uncorrected
          description: The list's own held-out figure. It is too high where the list won against others.
        basis:
          type: string
          enum:
          - resampling
          - test_set
          - cohorts
          title: Basis
          description: 'Which samples it was taken on: those held out, the test set, or each cohort in
            turn.'
      additionalProperties: false
      type: object
      required:
      - metric
      - value
      - low
      - high
      - uncorrected
      - basis
      title: Performance
      description: How well a signature will do on new samples, free of the optimism of having picked
        it.
    PooledEffect:
      properties:
        feature:
          type: string
          title: Feature
        effect:
          type: number
          title: Effect
        low:
          type: number
          title: Low
        high:
          type: number
          title: High
        n_cohorts:
          type: integer
          title: N Cohorts
          description: Those in which it has an effect.
        tau:
          type: number
          title: Tau
          description: The standard deviation of the cohorts' true effects; for a hazard ratio, of its
            logarithm.
        i_squared:
          type: number
          title: I Squared
          description: The share of the effects' variance that sampling does not explain.
        heterogeneity_p_value:
          type: number
          title: Heterogeneity P Value
          description: Of Cochran's Q.
      additionalProperties: false
      type: object
      required:
      - feature
      - effect
      - low
      - high
      - n_cohorts
      - tau
      - i_squared
      - heterogeneity_p_value
      title: PooledEffect
      description: A feature's `standardized_effect` over the cohorts, by random effects, with its interval.
    Prediction:
      properties:
        sample:
          type: string
          title: Sample
        score:
          type: number
          title: Score
          description: 'The log odds of the second of two classes, or of the predicted one of several;
            the predicted

            response; or the log of the hazard relative to the average training sample.'
        predicted:
          anyOf:
          - type: string
          - type: number
          - type: 'null'
          title: Predicted
          description: 'The most probable class; the response; or `higher risk` or `lower risk` than that
            average.

            With a `decision`, it is the positive class from the threshold up, and another below it.

            It is null where the sample''s batch has `moved`, and so are `probabilities` and `risk`.'
        probabilities:
          anyOf:
          - additionalProperties:
              type: number
            type: object
          - type: 'null'
          title: Probabilities
          description: By class. They are calibrated for the mix of classes in the study.
        outlier:
          type: boolean
          title: Outlier
          description: Whether the sample lies far outside the training data, so that its score means
            little.
        n_missing:
          type: integer
          title: N Missing
          description: How many of the signature's features it lacks a value for.
        reasons:
          items:
            type: string
            enum:
            - empty
            - feature_range
            - sample_scale
            - term_range
            - new_level
            - one_visit
            - moved
          type: array
          title: Reasons
          description: Why it is an `outlier`.
          default: []
        risk:
          anyOf:
          - type: number
          - type: 'null'
          title: Risk
          description: Of an event by the signature's `horizon`, if it has one.
      additionalProperties: false
      type: object
      required:
      - sample
      - score
      - predicted
      - outlier
      - n_missing
      title: Prediction
    Predictions:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Prediction'
          type: array
          title: Items
        warnings:
          items:
            $ref: '#/components/schemas/Notice'
          type: array
          title: Warnings
        matches:
          additionalProperties:
            type: string
          type: object
          title: Matches
          description: For each listed or steady feature that the samples have under another name, that
            name.
          default: {}
      additionalProperties: false
      type: object
      required:
      - items
      - warnings
      title: Predictions
    Preprocessing:
      properties:
        library_size:
          type: boolean
          title: Library Size
          description: Turn each sample's counts into counts per million.
          default: false
        normalization:
          anyOf:
          - type: string
            enum:
            - tmm
            - thinning
            - median_ratio
            - median_shift
          - type: 'null'
          title: Normalization
          description: 'Or remove each sample''s depth or loading in a way that a few large features cannot
            sway.

            `median_shift` is for values that are logged already.'
        without_dominant:
          type: boolean
          title: Without Dominant
          description: 'For `thinning`: leave out of a sample''s depth the few features that take much
            of it.'
          default: false
        drop_rare:
          type: boolean
          title: Drop Rare
          description: 'Set aside features that are seen in under 5% of the samples, or in only one. After
            `tmm`,

            a feature is seen from the equivalent of 10 reads.'
          default: false
        log2:
          type: boolean
          title: Log2
          description: Replace x by log2(1 + x / pseudocount).
          default: false
        pseudocount:
          anyOf:
          - type: number
            minimum: 0.0
          - type: string
            const: auto
          title: Pseudocount
          description: '`auto` takes it from the smallest values. 0 gives log2(x), with a zero as a missing
            value.'
          default: 1.0
        imputation:
          type: string
          enum:
          - median
          - left_censored
          - right_censored
          title: Imputation
          description: 'A missing value takes the feature''s median, or 1 less than its detection limit,
            which on a

            log2 scale is half of it. `right_censored` is for Ct values: 1 more than the limit.'
          default: median
        unmeasured_panels:
          type: boolean
          title: Unmeasured Panels
          description: With a censored imputation, a gap that covers a whole panel of a sample takes the
            mean.
          default: false
        clip:
          type: boolean
          title: Clip
          description: Pull a wild value in to half a range beyond the feature's second most extreme value.
          default: false
        binarize:
          type: boolean
          title: Binarize
          description: Replace a value by 1 if it is above `threshold`, otherwise by 0.
          default: false
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          title: Threshold
          description: The cut for `binarize`; by default each feature's training median.
        assays:
          additionalProperties:
            $ref: '#/components/schemas/Steps'
          propertyNames:
            enum:
            - counts
            - sparse_counts
            - proportions
            - intensities
            - log_intensities
            - ct
            - binary
            - other
          type: object
          title: Assays
          description: 'Where its cohorts have several assays: steps that come first, for the samples
            of each. The

            assays are then brought to one scale, on which a low Ct is a high value.'
          default: {}
        variance_filter:
          type: number
          exclusiveMaximum: 1.0
          minimum: 0.0
          title: Variance Filter
          description: Share of the features, those of least training variance, to rank last unseen.
          default: 0
        blocks:
          additionalProperties:
            $ref: '#/components/schemas/BlockSettings'
          type: object
          maxProperties: 100
          title: Blocks
          description: Other steps for some blocks, by their names.
          default: {}
      additionalProperties: false
      type: object
      title: Preprocessing
      description: The steps for every block that `blocks` does not name.
    PresetEntry:
      properties:
        name:
          type: string
          title: Name
        description:
          type: string
          title: Description
        settings:
          additionalProperties: true
          type: object
          title: Settings
          description: The job fields that it stands for.
      additionalProperties: false
      type: object
      required:
      - name
      - description
      - settings
      title: PresetEntry
    Preview:
      properties:
        samples:
          items:
            type: string
          type: array
          title: Samples
          examples:
          - - S1
            - S2
        labels:
          items:
            type: string
          type: array
          title: Labels
          description: Each sample's class, response or survival time.
          examples:
          - - tumor
            - normal
        features:
          items:
            type: string
          type: array
          title: Features
          examples:
          - - TP53
            - BRCA1
        feature_labels:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          title: Feature Labels
          description: What people call each feature, such as a gene symbol; empty where that is its name.
        values:
          items:
            items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          type: array
          title: Values
          description: A row a sample, whatever the file's orientation. Null is a missing value.
          examples:
          - - - 7.1
              - 2.0
            - - 3.2
              - null
      additionalProperties: false
      type: object
      required:
      - samples
      - labels
      - features
      - values
      title: Preview
      description: The first samples and features, as stored.
    Problem:
      properties:
        detail:
          type: string
          title: Detail
          description: What is wrong, in plain words.
          examples:
          - Row 7, column 'TP53' holds 'high', not a finite number.
        pointer:
          anyOf:
          - type: string
          - type: 'null'
          title: Pointer
          description: JSON pointer to the field of the request body.
          examples:
          - /selectors/0/method
        parameter:
          anyOf:
          - type: string
          - type: 'null'
          title: Parameter
          description: The query parameter or header.
          examples:
          - page_size
        row:
          anyOf:
          - type: integer
          - type: 'null'
          title: Row
          description: The row of the uploaded file, counted from 1 with the header.
          examples:
          - 7
        column:
          anyOf:
          - type: string
          - type: 'null'
          title: Column
          description: The column of the uploaded file, by name.
          examples:
          - TP53
        type:
          type: string
          title: Type
          description: 'Stable: programs may branch on it.'
          examples:
          - urn:stabcore:problem:not-a-number
        title:
          type: string
          title: Title
          description: The type, in words.
          examples:
          - Not a number
        status:
          type: integer
          title: Status
          description: The HTTP status.
          examples:
          - 422
        candidates:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          title: Candidates
          description: Values to choose from for the field at `pointer`, when that would settle it.
          examples:
          - - strain
            - treatment
        choices:
          anyOf:
          - items:
              $ref: '#/components/schemas/Offer'
            type: array
          - type: 'null'
          title: Choices
          description: The readings that fit, the likeliest first.
        errors:
          anyOf:
          - items:
              $ref: '#/components/schemas/Fault'
            type: array
          - type: 'null'
          title: Errors
          description: All the faults, when the request has more than one.
      additionalProperties: false
      type: object
      required:
      - detail
      - type
      - title
      - status
      title: Problem
      description: An error, after RFC 9457.
    Profile:
      properties:
        block:
          type: string
          title: Block
        assay:
          type: string
          enum:
          - counts
          - sparse_counts
          - proportions
          - intensities
          - log_intensities
          - ct
          - binary
          - other
          title: Assay
        settings:
          additionalProperties: true
          type: object
          title: Settings
          description: The block's preprocessing, which a site with the same assay gets too.
        features:
          items:
            type: string
          type: array
          title: Features
          description: The listed ones, and up to 2,000 that are detected most often; the steadiest first.
        levels:
          items:
            type: number
          type: array
          title: Levels
          description: Their typical raw values.
        normalized:
          items:
            type: number
          type: array
          title: Normalized
          description: The same after the normalisation. Empty where there is none.
        depth_spread:
          type: number
          title: Depth Spread
          description: The standard deviation of the normalisation's factor, in doublings.
      additionalProperties: false
      type: object
      required:
      - block
      - assay
      - settings
      - features
      - levels
      - normalized
      - depth_spread
      title: Profile
      description: 'One block''s typical sample in one assay. By it, new samples'' assay is told, and
        they are

        normalised on whichever of these features they have.'
    Provenance:
      properties:
        dataset_sha256:
          type: string
          title: Dataset Sha256
          description: Hash of the values, names, labels and design.
        test_dataset_sha256:
          anyOf:
          - type: string
          - type: 'null'
          title: Test Dataset Sha256
          description: The same for the test set, if one was used.
        job:
          additionalProperties: true
          type: object
          title: Job
          description: The job, with every default filled in.
        versions:
          additionalProperties:
            type: string
          type: object
          title: Versions
          description: Versions of Stabcore and of the libraries behind its numbers.
      additionalProperties: false
      type: object
      required:
      - dataset_sha256
      - test_dataset_sha256
      - job
      - versions
      title: Provenance
      description: Enough to run the study again.
    Question:
      properties:
        classes:
          anyOf:
          - items:
              items:
                type: string
                maxLength: 1000
                minLength: 1
              type: array
              maxItems: 100
              minItems: 1
            type: array
            maxItems: 100
            minItems: 2
          - type: 'null'
          title: Classes
          description: These classes against those. A merged class is called `a + b`.
          examples:
          - - - a
              - b
            - - c
        order:
          anyOf:
          - items:
              type: string
              maxLength: 1000
              minLength: 1
            type: array
            maxItems: 100
            minItems: 2
          - type: 'null'
          title: Order
          description: A trend over these classes. The study's response is the class's place, from 1.
          examples:
          - null
        interaction:
          anyOf:
          - type: string
            maxLength: 1000
            minLength: 1
          - type: 'null'
          title: Interaction
          description: Whether the outcome's effect differs with this column.
          examples:
          - null
      additionalProperties: false
      type: object
      title: Question
      description: One of three. Samples of a class that it does not name are left out.
    RandomForest:
      properties:
        method:
          type: string
          const: random_forest
          title: Method
          default: random_forest
        name:
          anyOf:
          - type: string
            maxLength: 80
            minLength: 1
          - type: 'null'
          title: Name
          description: Its name in the results; by default the method behind `E-`, `G-` or `GE-`.
        ensemble:
          anyOf:
          - $ref: '#/components/schemas/Ensemble'
          - type: 'null'
        groups:
          anyOf:
          - $ref: '#/components/schemas/Groups'
          - type: 'null'
        trees:
          type: integer
          maximum: 10000.0
          minimum: 1.0
          title: Trees
          description: Number of trees.
          default: 500
      additionalProperties: false
      type: object
      title: RandomForest
      description: Each feature's mean decrease in impurity, in a forest that tries √features at each
        split.
    RankingRecord:
      properties:
        selector:
          type: string
          title: Selector
          description: The selector's name.
        replicate:
          anyOf:
          - type: integer
          - type: string
          title: Replicate
          description: A number from 0, or `full` for the ranking on all samples.
          examples:
          - 0
          - full
        features:
          items:
            type: string
          type: array
          title: Features
          description: Best first.
        scores:
          items:
            type: number
          type: array
          title: Scores
          description: Higher is better. Equal scores are ties, and their order is random.
        ranks:
          items:
            type: number
          type: array
          title: Ranks
          description: From 1; tied features share their mid-rank.
        members:
          anyOf:
          - items:
              items:
                type: string
              type: array
            type: array
          - type: 'null'
          title: Members
          description: For a group-based selector, the members of the group that each feature stands for.
      additionalProperties: false
      type: object
      required:
      - selector
      - replicate
      - features
      - scores
      - ranks
      title: RankingRecord
      description: One selector's ranking on one training set.
    Recommendation:
      properties:
        stability_metric:
          type: string
          title: Stability Metric
          examples:
          - nogueira
        accuracy_metric:
          anyOf:
          - type: string
          - type: 'null'
          title: Accuracy Metric
          examples:
          - auc
        sample_size:
          type: integer
          title: Sample Size
        choices:
          items:
            $ref: '#/components/schemas/Choice'
          type: array
          title: Choices
          description: First the recommended one, then those that no other beats on both figures.
        rule:
          type: string
          enum:
          - panel
          - most_stable
          - pair
          - shortest
          title: Rule
          description: 'How the first was chosen: as the list of `panel`; as the most stable of those
            that perform

            about as well as the best; or for holding the verdict''s `pair`. Versions before 0.3 took
            the

            `shortest` list that performed about as well as the best.'
          default: shortest
        features:
          items:
            type: string
          type: array
          title: Features
          description: The first choice's list on all samples, best first. Empty where the verdict advises
            none.
          default: []
          examples:
          - - TP53
            - MYC
        core:
          items:
            type: string
          type: array
          title: Core
          description: Those of `features` that four in five replicates' lists have too.
          default: []
          examples:
          - - TP53
        shortest:
          anyOf:
          - type: integer
          - type: 'null'
          title: Shortest
          description: 'The fewest of `features`, from the first, whose signature does as well: within
            0.01 of the

            whole list''s performance, as is every length between. Null without a signature.'
          examples:
          - 5
        near_ties:
          items:
            type: string
          type: array
          title: Near Ties
          description: Selectors that do about as well, with a list of the same length.
          default: []
        standard_error:
          anyOf:
          - type: number
          - type: 'null'
          title: Standard Error
          description: Of the best performance.
        note:
          type: string
          title: Note
          description: How far to trust it.
      additionalProperties: false
      type: object
      required:
      - stability_metric
      - accuracy_metric
      - sample_size
      - choices
      - note
      title: Recommendation
      description: A selector and a list length. It is a list to take only where there is a signal.
    Relief:
      properties:
        method:
          type: string
          const: relief
          title: Method
          default: relief
        name:
          anyOf:
          - type: string
            maxLength: 80
            minLength: 1
          - type: 'null'
          title: Name
          description: Its name in the results; by default the method behind `E-`, `G-` or `GE-`.
        ensemble:
          anyOf:
          - $ref: '#/components/schemas/Ensemble'
          - type: 'null'
        groups:
          anyOf:
          - $ref: '#/components/schemas/Groups'
          - type: 'null'
        probes:
          anyOf:
          - type: integer
            minimum: 10.0
          - type: 'null'
          title: Probes
          description: Take only this many samples, drawn at random, as probes. All samples can be neighbours.
      additionalProperties: false
      type: object
      title: Relief
      description: ReliefF with the one nearest hit and the one nearest miss.
    ReliefF:
      properties:
        method:
          type: string
          const: relieff
          title: Method
          default: relieff
        name:
          anyOf:
          - type: string
            maxLength: 80
            minLength: 1
          - type: 'null'
          title: Name
          description: Its name in the results; by default the method behind `E-`, `G-` or `GE-`.
        ensemble:
          anyOf:
          - $ref: '#/components/schemas/Ensemble'
          - type: 'null'
        groups:
          anyOf:
          - $ref: '#/components/schemas/Groups'
          - type: 'null'
        probes:
          anyOf:
          - type: integer
            minimum: 10.0
          - type: 'null'
          title: Probes
          description: Take only this many samples, drawn at random, as probes. All samples can be neighbours.
        neighbors:
          type: integer
          maximum: 1000.0
          minimum: 1.0
          title: Neighbors
          description: Neighbours to take from each class; a smaller class gives those that it has.
          default: 10
      additionalProperties: false
      type: object
      title: ReliefF
      description: Every sample is a probe, with its nearest hits and the nearest misses of each other
        class.
    ReplicateRecord:
      properties:
        replicate:
          type: integer
          title: Replicate
          description: Counted from 0.
        repeat:
          type: integer
          title: Repeat
          description: The repeat that it belongs to, counted from 0 within its sample size.
        sample_size:
          type: integer
          title: Sample Size
          description: Samples in the cohort that it was drawn from.
        train:
          items:
            type: string
          type: array
          title: Train
          description: Sample ids; under `bootstrap` an id stands once for each draw.
        test:
          items:
            type: string
          type: array
          title: Test
          description: Ids of the samples left out.
      additionalProperties: false
      type: object
      required:
      - replicate
      - repeat
      - sample_size
      - train
      - test
      title: ReplicateRecord
      description: One training set and the samples left out of it.
    Resampling:
      properties:
        scheme:
          type: string
          enum:
          - cv
          - halves
          - subsample
          - bootstrap
          title: Scheme
          description: '`cv` and `halves` compare within a repeat; `subsample` and `bootstrap` compare
            all pairs.'
          default: cv
        repeats:
          type: integer
          maximum: 1000.0
          minimum: 1.0
          title: Repeats
          description: Independent repeats; for `subsample` and `bootstrap`, the number of draws.
          default: 10
        folds:
          anyOf:
          - type: integer
            maximum: 100.0
            minimum: 2.0
          - type: 'null'
          title: Folds
          description: For `cv`; by default 3, or 2 where a class has only two samples or subjects.
        fraction:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            exclusiveMinimum: 0.0
          - type: 'null'
          title: Fraction
          description: 'For `subsample`: the share of samples in a draw; by default 0.5.'
        compare:
          type: string
          enum:
          - pairwise
          - reference
          title: Compare
          description: '`reference` compares each replicate with the ranking on all samples.'
          default: pairwise
      additionalProperties: false
      type: object
      title: Resampling
      description: How the training sets are drawn. Every scheme keeps the class balance.
    Result:
      properties:
        verdict:
          anyOf:
          - $ref: '#/components/schemas/Verdict'
          - type: 'null'
          description: 'Null under `"permutations": 0`, and in results of version 0.1.'
        rivals:
          items:
            $ref: '#/components/schemas/Rival'
          type: array
          title: Rivals
          description: Each column that was examined as a rival explanation, and what was made of it.
          default: []
        adjusted:
          anyOf:
          - $ref: '#/components/schemas/Adjusted'
          - type: 'null'
          description: Null where no further column goes with the outcome, or the job has no second analysis.
        evidence:
          items:
            $ref: '#/components/schemas/ColumnEvidence'
          type: array
          title: Evidence
          description: For the first ten of the verdict's `depends_on`, and of its `not_ruled_out`.
          default: []
        performance:
          anyOf:
          - $ref: '#/components/schemas/Performance'
          - type: 'null'
          description: That of the signature, if there is one.
        calls:
          items:
            $ref: '#/components/schemas/Calls'
          type: array
          title: Calls
          description: 'For classes: the signature''s true and false calls, on the samples of `performance`.'
          default: []
        validation_size:
          anyOf:
          - type: integer
          - type: 'null'
          title: Validation Size
          description: About how many new samples, in this mix, give `performance` to within 0.05 either
            way.
        ceiling:
          anyOf:
          - $ref: '#/components/schemas/Performance'
          - type: 'null'
          description: That of the reference model, which uses all features. It needs the selector `panel`.
        lengths:
          items:
            $ref: '#/components/schemas/LengthPerformance'
          type: array
          title: Lengths
          description: What each further feature buys. `/signature?k=` serves the model of each.
          default: []
        blocks:
          items:
            $ref: '#/components/schemas/BlockResult'
          type: array
          title: Blocks
          description: Empty unless the study is of several blocks.
          default: []
        suspects:
          items:
            $ref: '#/components/schemas/Suspect'
          type: array
          title: Suspects
          description: Up to 100, by their ids.
          default: []
        lists:
          items:
            $ref: '#/components/schemas/ListResult'
          type: array
          title: Lists
          description: The recommended list, if there is one, and then those of the job's `lists`.
          default: []
        sets:
          anyOf:
          - $ref: '#/components/schemas/SetSummary'
          - type: 'null'
          description: Null unless the data set has sets of features, and the job has a verdict.
        metrics:
          items:
            $ref: '#/components/schemas/Metric'
          type: array
          title: Metrics
          description: One flat table.
        recommendation:
          anyOf:
          - $ref: '#/components/schemas/Recommendation'
          - type: 'null'
          description: Null where no selector has a stability figure.
        sample_size_needed:
          items:
            $ref: '#/components/schemas/SampleSizeNeed'
          type: array
          title: Sample Size Needed
          description: For each selector and k, if the job asked for a forecast.
        warnings:
          items:
            $ref: '#/components/schemas/Notice'
          type: array
          title: Warnings
          description: What to know before trusting the figures.
        provenance:
          $ref: '#/components/schemas/Provenance'
      additionalProperties: false
      type: object
      required:
      - metrics
      - recommendation
      - sample_size_needed
      - warnings
      - provenance
      title: Result
      description: The figures of a finished study.
    Revision:
      properties:
        true_features:
          anyOf:
          - items:
              type: string
              minLength: 1
            type: array
          - type: 'null'
          title: True Features
          description: The features known to decide the class.
        relevant_features:
          anyOf:
          - items:
              type: string
              minLength: 1
            type: array
          - type: 'null'
          title: Relevant Features
          description: Features that stand in for the true ones. The true ones always count as relevant.
        keep:
          anyOf:
          - items:
              type: string
              minLength: 1
            type: array
          - type: 'null'
          title: Keep
          description: Features, or numbers such as -9, to keep whatever they look like.
        assay:
          anyOf:
          - type: string
            enum:
            - counts
            - sparse_counts
            - proportions
            - intensities
            - log_intensities
            - ct
            - binary
            - other
          - type: 'null'
          title: Assay
          description: The kind of measurement. By default, it is told from the file and its values.
        classes:
          anyOf:
          - items:
              type: string
              minLength: 1
            type: array
          - type: 'null'
          title: Classes
          description: Keep only the samples of these classes. It also confirms that numbers are classes.
          examples:
          - - tumor
            - normal
        date_order:
          anyOf:
          - type: string
            enum:
            - day_first
            - month_first
            - year_first
          - type: 'null'
          title: Date Order
          description: The order of a date's parts, where `03/04/2024` could be read either way.
        visit_order:
          anyOf:
          - items:
              type: string
              minLength: 1
            type: array
          - type: 'null'
          title: Visit Order
          description: The visits, from the first to the last. By default, their names must show the order.
          examples:
          - - early
            - late
        event_value:
          anyOf:
          - items:
              type: string
              minLength: 1
            type: array
          - type: 'null'
          title: Event Value
          description: The values in `event` that mean an event. All others are censored.
          examples:
          - - '2'
        orientation:
          anyOf:
          - type: string
            enum:
            - samples_in_rows
            - features_in_rows
          - type: 'null'
          title: Orientation
          description: What a row of the table is.
        header_row:
          anyOf:
          - type: integer
            minimum: 1.0
          - type: 'null'
          title: Header Row
          description: The row that names the columns, counted as an editor shows it.
          examples:
          - 5
        sample_ids:
          anyOf:
          - type: string
          - type: 'null'
          title: Sample Ids
          description: The column that names the samples, in a long table or where a row is a sample.
          examples:
          - SampleID
        feature_names:
          anyOf:
          - type: string
          - type: 'null'
          title: Feature Names
          description: The column that names the features, in a long table or where a row is a feature.
          examples:
          - Gene names
        long_values:
          anyOf:
          - type: string
          - type: 'null'
          title: Long Values
          description: The column of values in a long table, which has a row for each sample and feature.
          examples:
          - NPX
        sample_columns:
          anyOf:
          - type: string
            maxLength: 10000
          - type: 'null'
          title: Sample Columns
          description: A regular expression for the columns that are samples. Its group, if any, is their
            id.
          examples:
          - ^iBAQ (.+)
        missing:
          anyOf:
          - items:
              type: string
              minLength: 1
            type: array
          - type: 'null'
          title: Missing
          description: Further words or numbers that mean a missing value.
          examples:
          - - <LOD
            - '-999'
        layer:
          anyOf:
          - type: string
          - type: 'null'
          title: Layer
          description: The layer of an h5ad file, or `raw`. By default, X.
          examples:
          - counts
        sheet:
          anyOf:
          - type: string
          - type: 'null'
          title: Sheet
          description: The worksheet of a workbook.
          examples:
          - Counts
        decimal:
          anyOf:
          - type: string
            enum:
            - point
            - comma
          - type: 'null'
          title: Decimal
          description: The decimal mark, for a table in which `1,234` or `1.234` could be read either
            way.
        encoding:
          anyOf:
          - type: string
            maxLength: 40
          - type: 'null'
          title: Encoding
          description: The encoding of text that is not UTF-8. By default, it is told from the text.
          examples:
          - cp1250
        n_features:
          anyOf:
          - type: integer
            minimum: 1.0
          - type: 'null'
          title: N Features
          description: The width of an svmlight file. By default, its highest index.
          examples:
          - 784
        ignore:
          anyOf:
          - items:
              type: string
              minLength: 1
            type: array
          - type: 'null'
          title: Ignore
          description: Columns or rows to leave out, by name.
          examples:
          - - age
        cell_type:
          anyOf:
          - type: string
          - type: 'null'
          title: Cell Type
          description: The column of cell types, where rows are single cells. They are summed by specimen.
          examples:
          - cell_type
        label:
          anyOf:
          - type: string
          - type: 'null'
          title: Label
          description: The column, row or GEO characteristic that holds the classes.
          examples:
          - class
        response:
          anyOf:
          - type: string
          - type: 'null'
          title: Response
          description: The column that holds a continuous outcome.
          examples:
          - yield
        time:
          anyOf:
          - type: string
          - type: 'null'
          title: Time
          description: The column of survival times. It goes with `event`.
          examples:
          - OS_MONTHS
        event:
          anyOf:
          - type: string
          - type: 'null'
          title: Event
          description: The column that says whether each time ended in an event (1) or was censored (0).
          examples:
          - OS_STATUS
        other_time:
          anyOf:
          - type: string
          - type: 'null'
          title: Other Time
          description: A second column of times, for the samples that have none in `time`.
          examples:
          - days_to_last_follow_up
        subject:
          anyOf:
          - type: string
          - type: 'null'
          title: Subject
          description: The column of subjects. One subject's samples stay together in every split.
          examples:
          - patient
        batch:
          anyOf:
          - items:
              type: string
              minLength: 1
            type: array
          - type: 'null'
          title: Batch
          description: The columns of batches, which jobs adjust for.
          examples:
          - - plate
        cohort:
          anyOf:
          - type: string
          - type: 'null'
          title: Cohort
          description: The column of independent cohorts, which jobs adjust for and compare.
          examples:
          - study
        visit:
          anyOf:
          - type: string
          - type: 'null'
          title: Visit
          description: The column of visits, for subjects who are followed over time.
          examples:
          - week
        covariates:
          anyOf:
          - items:
              type: string
              minLength: 1
            type: array
          - type: 'null'
          title: Covariates
          description: Columns that jobs adjust for, besides those with names such as `age` and `sex`.
          examples:
          - - stage
        clinical:
          anyOf:
          - items:
              type: string
              minLength: 1
            type: array
          - type: 'null'
          title: Clinical
          description: Known predictors. Jobs adjust for them, and the signature predicts from them too.
          examples:
          - - stage
        block_assays:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          title: Block Assays
          description: The assay of a block, as `NAME=ASSAY`. `assay` is that of the first file.
          examples:
          - - mirna=counts
        cohort_assays:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          title: Cohort Assays
          description: The assay of a cohort in the first file, as `NAME=ASSAY`.
          examples:
          - - Pune=ct
        label_pattern:
          anyOf:
          - type: string
            maxLength: 10000
          - type: 'null'
          title: Label Pattern
          description: A regular expression whose group finds each sample's class in its `label`, or else
            its id.
          examples:
          - ^([A-Za-z]+)
        name:
          anyOf:
          - type: string
            maxLength: 255
            pattern: ^[^\x00]*$
          - type: 'null'
          title: Name
          description: For your own use. By default, the file's name.
          examples:
          - Colon biopsies
        revisable:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Revisable
          description: Whether to keep the upload for revisions. It is kept whole, whatever `ignore` says.
      additionalProperties: false
      type: object
      title: Revision
      description: The upload's options that are to change. One that is null or empty is unset.
      examples:
      - ignore:
        - MYC
        name: Colon biopsies, without MYC
    Rival:
      properties:
        column:
          type: string
          title: Column
        use:
          type: string
          enum:
          - term
          - unit
          - restates_outcome
          - none
          title: Use
          description: 'A `term` of the model; the `unit` of evidence; so close to the outcome that adjusting
            would

            remove the question; or left alone by the study, though its second analysis may take it.'
        source:
          type: string
          enum:
          - declared
          - named
          - column
          - ids
          - values
          title: Source
          description: 'A covariate that was `declared` or is `named` like one, any other `column`, a
            part of the

            samples'' `ids`, or a summary of each sample''s `values`.'
        p_value:
          anyOf:
          - type: number
          - type: 'null'
          title: P Value
          description: 'That it acts on no feature among samples of one outcome; null where that was not
            tested.

            It is never below 0.001.'
        outcome_left:
          type: number
          title: Outcome Left
          description: The share of the outcome's variation that adjusting for it leaves.
        degree:
          type: integer
          title: Degree
          description: 0 for levels, 1 for a slope, and more for a curve with that highest power.
          default: 0
        of_features:
          anyOf:
          - type: integer
          - type: 'null'
          title: Of Features
          description: For a summary of each sample's values, how many features it is taken over.
        confounds:
          type: boolean
          title: Confounds
          description: Whether it restates the outcome and is technical, which makes the study `confounded`.
          default: false
        reason:
          type: string
          title: Reason
          description: Why it got its use, in plain words.
      additionalProperties: false
      type: object
      required:
      - column
      - use
      - source
      - outcome_left
      - reason
      title: Rival
      description: A column about the samples, examined as a rival explanation of the features' differences.
    SampleSizeNeed:
      properties:
        selector:
          type: string
          title: Selector
        k:
          type: integer
          title: K
        target:
          type: number
          title: Target
          description: The Dice overlap to reach.
        sample_size:
          anyOf:
          - type: integer
          - type: 'null'
          title: Sample Size
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
          description: Why the sample size is null.
          examples:
          - Beyond what this pilot can tell.
      additionalProperties: false
      type: object
      required:
      - selector
      - k
      - target
      - sample_size
      - reason
      title: SampleSizeNeed
      description: The cohort size at which two independent cohorts' lists are forecast to reach a target.
    Scores:
      properties:
        metrics:
          items:
            $ref: '#/components/schemas/OutsideMetric'
          type: array
          title: Metrics
        comparisons:
          items:
            $ref: '#/components/schemas/Comparison'
          type: array
          title: Comparisons
          description: One for each k, if `versus` was given.
      additionalProperties: false
      type: object
      required:
      - metrics
      - comparisons
      title: Scores
      description: The stability of selections made elsewhere.
    Selections:
      properties:
        n_features:
          anyOf:
          - type: integer
            maximum: 4194304.0
            minimum: 1.0
          - type: 'null'
          title: N Features
          description: The number of features that there were to choose from. Not needed beside `features`.
          examples:
          - 2000
        features:
          anyOf:
          - items:
              type: string
            type: array
            maxItems: 4194304
            minItems: 1
          - type: 'null'
          title: Features
          description: All features' names in the order of `similarity`; needed to use that with names.
        sets:
          anyOf:
          - items:
              items:
                anyOf:
                - type: integer
                - type: string
              type: array
            type: array
            maxItems: 10000
            minItems: 2
          - type: 'null'
          title: Sets
          description: The selected features of each run.
          examples:
          - - - TP53
              - MYC
            - - TP53
              - EGFR
        rankings:
          anyOf:
          - items:
              items:
                anyOf:
                - type: integer
                - type: string
              type: array
            type: array
            maxItems: 10000
            minItems: 2
          - type: 'null'
          title: Rankings
          description: Or each run's features, best first. Measures on rankings need all features in each.
        top_k:
          anyOf:
          - items:
              type: integer
              minimum: 1.0
            type: array
            maxItems: 50
            minItems: 1
          - type: 'null'
          title: Top K
          description: Where to cut `rankings` for the measures on sets.
        measures:
          anyOf:
          - items:
              type: string
              enum:
              - dice
              - jaccard
              - ochiai
              - subset_hamming
              - phi
              - lustgarten
              - kuncheva
              - kappa
              - unadjusted
              - wald
              - nogueira
              - davis
              - novovicova
              - somol
              - matched_correlation
              - zucknick
              - sechidis
              - yu
              - intersection_count
              - intersection_mean
              - intersection_greedy
              - intersection_mbm
              - spearman
              - kendall
              - hamming
              - cosine
              - pearson
            type: array
            maxItems: 100
            minItems: 1
          - type: 'null'
          title: Measures
          description: By default, all that the input allows.
        similarity:
          anyOf:
          - items:
              items:
                type: number
                maximum: 1.0
                minimum: -1.0
              type: array
            type: array
            maxItems: 2000
          - type: 'null'
          title: Similarity
          description: A symmetric matrix with ones on the diagonal, such as correlations. Signs are dropped.
        threshold:
          type: number
          maximum: 1.0
          exclusiveMinimum: 0.0
          title: Threshold
          description: Features count as similar from here up.
          default: 0.9
        versus:
          anyOf:
          - items:
              items:
                anyOf:
                - type: integer
                - type: string
              type: array
            type: array
            maxItems: 10000
            minItems: 2
          - type: 'null'
          title: Versus
          description: Another selector's sets or rankings, to test whether the two differ in `nogueira`.
      additionalProperties: false
      type: object
      title: Selections
      description: Feature sets or rankings. A feature is its index, counted from 0, or its name.
      examples:
      - n_features: 2000
        sets:
        - - TP53
          - MYC
        - - TP53
          - EGFR
    SelectorEntry:
      properties:
        name:
          type: string
          title: Name
          description: The value for a selector's `method`.
        description:
          type: string
          title: Description
        citation:
          type: string
          title: Citation
        full_ranking:
          type: boolean
          title: Full Ranking
          description: Whether it ranks every feature, as the measures on rankings need.
        parameters:
          additionalProperties: true
          type: object
          title: Parameters
          description: The JSON Schema of each of its own parameters.
      additionalProperties: false
      type: object
      required:
      - name
      - description
      - citation
      - full_ranking
      - parameters
      title: SelectorEntry
    SetRecord:
      properties:
        set:
          type: string
          title: Set
          examples:
          - Interferon signaling
        size:
          type: integer
          title: Size
          description: Its members among the tested features.
        direction:
          type: string
          title: Direction
          examples:
          - higher in tumor
        higher_in:
          type: string
          title: Higher In
          description: The class in which it is highest, or the side of the outcome on which it is higher.
        q_value:
          type: number
          title: Q Value
        p_value:
          type: number
          title: P Value
          description: The textbook p, raised to the share of shuffled statistics that are as large.
        score:
          type: number
          title: Score
          description: How far it stands out from the other features, by which the sets that pass are
            ordered.
        members:
          items:
            type: string
          type: array
          title: Members
          description: Up to 20 that lead it, the strongest first.
        frequency:
          type: number
          title: Frequency
          description: The share of resamples that have it among their best sets.
        pattern:
          anyOf:
          - type: string
            enum:
            - level
            - change
          - type: 'null'
          title: Pattern
          description: 'Where subjects are followed over visits: whether its test is of their level or
            change.'
        folded:
          items:
            $ref: '#/components/schemas/SetRecord'
          type: array
          title: Folded
          description: Sets that pass too, but have most of their members in this one.
          default: []
      additionalProperties: false
      type: object
      required:
      - set
      - size
      - direction
      - higher_in
      - q_value
      - p_value
      - score
      - members
      - frequency
      title: SetRecord
      description: One set's test. It is of the mean of the members' standardised values.
    SetSummary:
      properties:
        n_sets:
          type: integer
          title: N Sets
        n_passing:
          type: integer
          title: N Passing
          description: Those at q ≤ 0.05, folded or not.
        top:
          type: integer
          title: Top
          description: 'How many sets and features count as the best: 20, or up to a quarter of the sets.'
        best:
          items:
            $ref: '#/components/schemas/SetRecord'
          type: array
          title: Best
          description: The first ten that pass, each with the first five that are folded under it.
        overlaps:
          items:
            $ref: '#/components/schemas/Overlap'
          type: array
          title: Overlaps
      additionalProperties: false
      type: object
      required:
      - n_sets
      - n_passing
      - top
      - best
      - overlaps
      title: SetSummary
      description: '`/sets` has every set.'
    Shortlist:
      properties:
        items:
          items:
            $ref: '#/components/schemas/FeatureRecord'
          type: array
          title: Items
        next_page_token:
          anyOf:
          - type: string
          - type: 'null'
          title: Next Page Token
          description: Pass it as `page_token` for the next page. Null on the last.
        selector:
          type: string
          title: Selector
        k:
          type: integer
          title: K
        sample_size:
          type: integer
          title: Sample Size
      additionalProperties: false
      type: object
      required:
      - items
      - next_page_token
      - selector
      - k
      - sample_size
      title: Shortlist
      description: A page of one selector's features at one list length.
    Signature:
      properties:
        selector:
          type: string
          title: Selector
        features:
          items:
            type: string
          type: array
          title: Features
        outcome:
          type: string
          enum:
          - classes
          - continuous
          - survival
          title: Outcome
        model:
          type: string
          title: Model
          examples:
          - ridge logistic regression
        classes:
          items:
            type: string
          type: array
          title: Classes
          description: In alphabetical order; empty for other outcomes.
        performance:
          anyOf:
          - $ref: '#/components/schemas/Performance'
          - type: 'null'
          description: Null where no held-out samples could be compared.
        added_value:
          anyOf:
          - $ref: '#/components/schemas/AddedValue'
          - type: 'null'
          description: Null without covariates.
        inputs:
          items:
            type: string
          type: array
          title: Inputs
          description: The features that its steps read. A new sample needs only `features`, and best
            `steady`.
        terms:
          items:
            $ref: '#/components/schemas/Term'
          type: array
          title: Terms
          description: 'What it reads of a sample''s other columns: its batch, cohort and clinical predictors.'
        steps:
          items:
            additionalProperties: true
            type: object
          type: array
          title: Steps
          description: The fitted preprocessing, in order. Each has its name in `step`, and its parameters.
        intercepts:
          items:
            type: number
          type: array
          title: Intercepts
        weights:
          items:
            items:
              type: number
            type: array
          type: array
          title: Weights
          description: 'A row for each linear predictor, with a weight a feature. There is one row, unless
            there are

            more than two classes.'
        training_range:
          $ref: '#/components/schemas/TrainingRange'
        clinical:
          anyOf:
          - $ref: '#/components/schemas/ClinicalModel'
          - type: 'null'
        decision:
          anyOf:
          - $ref: '#/components/schemas/Threshold'
          - type: 'null'
          description: The threshold that `predicted` follows, with its figures on held-out or test samples.
        horizon:
          anyOf:
          - $ref: '#/components/schemas/Horizon'
          - type: 'null'
        contrast:
          anyOf:
          - $ref: '#/components/schemas/Question'
          - type: 'null'
          description: How the study made its outcome of the classes. A validation does the same.
        blocks:
          items:
            type: string
          type: array
          title: Blocks
          description: Those that its `inputs` are from, which new samples need.
          default: []
        visits:
          anyOf:
          - $ref: '#/components/schemas/Visits'
          - type: 'null'
          description: Given where it scores each subject's change, and not each sample.
        outcome_columns:
          additionalProperties:
            type: string
          type: object
          title: Outcome Columns
          description: Where a validation looks for the outcome first.
          default: {}
          examples:
          - label: class
        event_values:
          items:
            type: string
          type: array
          title: Event Values
          description: What meant an event in the study's column, where its values did not say so themselves.
          default: []
        batches:
          items:
            type: string
          type: array
          title: Batches
          description: The study's columns of batches and cohorts. A validation compares samples within
            them.
          default: []
        subgroups:
          items:
            type: string
          type: array
          title: Subgroups
          description: The job's.
          default: []
        fingerprints:
          anyOf:
          - $ref: '#/components/schemas/Fingerprints'
          - type: 'null'
          description: Null before 0.4, and where the features have too few values to tell samples apart.
        cells:
          anyOf:
          - $ref: '#/components/schemas/Summing'
          - type: 'null'
          description: Given where it was made from single cells. New samples are then cells too.
        steady:
          items:
            type: string
          type: array
          title: Steady
          description: A few features to measure with the list and normalise by, as reference genes are
            in a PCR.
          default: []
        labels:
          additionalProperties:
            type: string
          type: object
          title: Labels
          description: Other names of its features, such as gene symbols, by which new samples may have
            them.
          default: {}
        profiles:
          items:
            $ref: '#/components/schemas/Profile'
          type: array
          title: Profiles
          default: []
        expected:
          anyOf:
          - $ref: '#/components/schemas/Expected'
          - type: 'null'
          description: Neither this nor `profiles` is there before 0.4.
        site:
          anyOf:
          - $ref: '#/components/schemas/Site'
          - type: 'null'
          description: Given after a transfer. `performance` is then still the study's.
        checksum:
          anyOf:
          - type: string
          - type: 'null'
          title: Checksum
          description: Of all that a score depends on. Whoever changes the model on purpose sets it to
            null.
      additionalProperties: false
      type: object
      required:
      - selector
      - features
      - outcome
      - model
      - classes
      - performance
      - added_value
      - inputs
      - terms
      - steps
      - intercepts
      - weights
      - training_range
      title: Signature
      description: The model on the recommended list, fitted on all samples. It holds all that scoring
        needs.
    Site:
      properties:
        n_samples:
          type: integer
          title: N Samples
        n_known:
          type: integer
          title: N Known
          description: Those whose outcome was known.
        class_shares:
          additionalProperties:
            type: number
          type: object
          title: Class Shares
          description: As they were known or estimated.
        fingerprints:
          anyOf:
          - $ref: '#/components/schemas/Fingerprints'
          - type: 'null'
      additionalProperties: false
      type: object
      required:
      - n_samples
      - n_known
      - class_shares
      - fingerprints
      title: Site
      description: The batch that a signature was transferred with.
    SiteNames:
      properties:
        items:
          items:
            type: string
          type: array
          title: Items
        next_page_token:
          type: 'null'
          title: Next Page Token
      additionalProperties: false
      type: object
      required:
      - items
      title: SiteNames
      description: The sites that a job's signature has been transferred to.
    SiteSamples:
      properties:
        file:
          type: string
          format: binary
          title: File
          description: In any format that an upload takes.
        annotations:
          type: string
          format: binary
          title: Annotations
          description: A sample sheet with the covariates.
        blocks:
          items:
            type: string
            format: binary
          type: array
          title: Blocks
          description: Further files, where the signature needs several blocks. Each is known by its features.
          examples:
          - []
        orientation:
          type: string
          enum:
          - samples_in_rows
          - features_in_rows
          title: Orientation
          description: What a row of the table is.
          examples:
          - ''
        header_row:
          type: integer
          minimum: 1.0
          title: Header Row
          description: The row that names the columns, counted as an editor shows it. For example, `5`.
          examples:
          - ''
        sample_ids:
          type: string
          title: Sample Ids
          description: The column that names the samples, in a long table or where a row is a sample.
            For example, `SampleID`.
          examples:
          - ''
        feature_names:
          type: string
          title: Feature Names
          description: The column that names the features, in a long table or where a row is a feature.
            For example, `Gene names`.
          examples:
          - ''
        long_values:
          type: string
          title: Long Values
          description: The column of values in a long table, which has a row for each sample and feature.
            For example, `NPX`.
          examples:
          - ''
        sample_columns:
          type: string
          maxLength: 10000
          title: Sample Columns
          description: A regular expression for the columns that are samples. Its group, if any, is their
            id. For example, `^iBAQ (.+)`.
          examples:
          - ''
        missing:
          items:
            type: string
            minLength: 1
          type: array
          title: Missing
          description: Further words or numbers that mean a missing value. For example, `<LOD`.
          examples:
          - []
        layer:
          type: string
          title: Layer
          description: The layer of an h5ad file, or `raw`. By default, X. For example, `counts`.
          examples:
          - ''
        sheet:
          type: string
          title: Sheet
          description: The worksheet of a workbook. For example, `Counts`.
          examples:
          - ''
        decimal:
          type: string
          enum:
          - point
          - comma
          title: Decimal
          description: The decimal mark, for a table in which `1,234` or `1.234` could be read either
            way.
          examples:
          - ''
        date_order:
          type: string
          enum:
          - day_first
          - month_first
          - year_first
          title: Date Order
          description: The order of a date's parts, where `03/04/2024` could be read either way.
          examples:
          - ''
        encoding:
          type: string
          maxLength: 40
          title: Encoding
          description: The encoding of text that is not UTF-8. By default, it is told from the text. For
            example, `cp1250`.
          examples:
          - ''
        n_features:
          type: integer
          minimum: 1.0
          title: N Features
          description: The width of an svmlight file. By default, its highest index. For example, `784`.
          examples:
          - ''
        ignore:
          items:
            type: string
            minLength: 1
          type: array
          title: Ignore
          description: Columns or rows to leave out, by name. For example, `age`.
          examples:
          - []
        cell_type:
          type: string
          title: Cell Type
          description: The column of cell types, where rows are single cells. They are summed by specimen.
            For example, `cell_type`.
          examples:
          - ''
        label:
          type: string
          title: Label
          description: The column, row or GEO characteristic that holds the classes. For example, `class`.
          examples:
          - ''
        response:
          type: string
          title: Response
          description: The column that holds a continuous outcome. For example, `yield`.
          examples:
          - ''
        time:
          type: string
          title: Time
          description: The column of survival times. It goes with `event`. For example, `OS_MONTHS`.
          examples:
          - ''
        event:
          type: string
          title: Event
          description: The column that says whether each time ended in an event (1) or was censored (0).
            For example, `OS_STATUS`.
          examples:
          - ''
        other_time:
          type: string
          title: Other Time
          description: A second column of times, for the samples that have none in `time`. For example,
            `days_to_last_follow_up`.
          examples:
          - ''
        event_value:
          items:
            type: string
            minLength: 1
          type: array
          title: Event Value
          description: The values in `event` that mean an event. All others are censored. For example,
            `2`.
          examples:
          - []
        subject:
          type: string
          title: Subject
          description: The column of subjects. One subject's samples stay together in every split. For
            example, `patient`.
          examples:
          - ''
        assay:
          type: string
          enum:
          - counts
          - sparse_counts
          - proportions
          - intensities
          - log_intensities
          - ct
          - binary
          - other
          title: Assay
          description: The kind of measurement. By default, it is told from the values and from the study's.
          examples:
          - ''
        block_assays:
          items:
            type: string
          type: array
          title: Block Assays
          description: The assay of one of the signature's blocks, as `NAME=ASSAY`. For example, `mirna=ct`.
          examples:
          - []
        feature_map:
          type: string
          format: binary
          title: Feature Map
          description: 'A CSV file of two columns: the features'' names here, and in the study.'
        name:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9 ._-]{0,59}$
          title: Name
          description: What `?site=` will call it.
          examples:
          - Pune
      additionalProperties: false
      type: object
      required:
      - file
      - name
      title: SiteSamples
      description: One batch from another site, with whichever outcomes are known.
    Steps:
      properties:
        library_size:
          type: boolean
          title: Library Size
          description: Turn each sample's counts into counts per million.
          default: false
        normalization:
          anyOf:
          - type: string
            enum:
            - tmm
            - thinning
            - median_ratio
            - median_shift
          - type: 'null'
          title: Normalization
          description: 'Or remove each sample''s depth or loading in a way that a few large features cannot
            sway.

            `median_shift` is for values that are logged already.'
        without_dominant:
          type: boolean
          title: Without Dominant
          description: 'For `thinning`: leave out of a sample''s depth the few features that take much
            of it.'
          default: false
        drop_rare:
          type: boolean
          title: Drop Rare
          description: 'Set aside features that are seen in under 5% of the samples, or in only one. After
            `tmm`,

            a feature is seen from the equivalent of 10 reads.'
          default: false
        log2:
          type: boolean
          title: Log2
          description: Replace x by log2(1 + x / pseudocount).
          default: false
        pseudocount:
          anyOf:
          - type: number
            minimum: 0.0
          - type: string
            const: auto
          title: Pseudocount
          description: '`auto` takes it from the smallest values. 0 gives log2(x), with a zero as a missing
            value.'
          default: 1.0
        imputation:
          type: string
          enum:
          - median
          - left_censored
          - right_censored
          title: Imputation
          description: 'A missing value takes the feature''s median, or 1 less than its detection limit,
            which on a

            log2 scale is half of it. `right_censored` is for Ct values: 1 more than the limit.'
          default: median
        unmeasured_panels:
          type: boolean
          title: Unmeasured Panels
          description: With a censored imputation, a gap that covers a whole panel of a sample takes the
            mean.
          default: false
        clip:
          type: boolean
          title: Clip
          description: Pull a wild value in to half a range beyond the feature's second most extreme value.
          default: false
        binarize:
          type: boolean
          title: Binarize
          description: Replace a value by 1 if it is above `threshold`, otherwise by 0.
          default: false
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          title: Threshold
          description: The cut for `binarize`; by default each feature's training median.
      additionalProperties: false
      type: object
      title: Steps
      description: Optional steps, in the order in which they run. Missing values are always filled in.
    Subgroup:
      properties:
        column:
          type: string
          title: Column
          examples:
          - sex
        level:
          type: string
          title: Level
          examples:
          - female
          - above 61
        n_samples:
          type: integer
          title: N Samples
        outcome_summary:
          type: string
          title: Outcome Summary
          examples:
          - normal 22, tumor 40
        performance:
          anyOf:
          - $ref: '#/components/schemas/Performance'
          - type: 'null'
          description: Null where no two of them could be compared.
      additionalProperties: false
      type: object
      required:
      - column
      - level
      - n_samples
      - outcome_summary
      - performance
      title: Subgroup
      description: The samples with one level of a column, or on one side of a number's median.
    Substitute:
      properties:
        feature:
          type: string
          title: Feature
        correlation:
          type: number
          title: Correlation
          description: Over all samples.
        frequency:
          type: number
          title: Frequency
          description: Of the replicates that lack the feature, the share that select this one.
      additionalProperties: false
      type: object
      required:
      - feature
      - correlation
      - frequency
      title: Substitute
      description: A correlated feature that tends to be selected when this one is not.
    Summing:
      properties:
        type_column:
          type: string
          title: Type Column
          examples:
          - cell_type
        specimen_columns:
          items:
            type: string
          type: array
          title: Specimen Columns
          description: Cells that agree in these are one specimen.
          examples:
          - - donor
            - condition
        types:
          items:
            type: string
          type: array
          title: Types
          description: All that the shares are taken over, including those too rare for a block.
          examples:
          - - B cells
            - NK cells
        are_counts:
          type: boolean
          title: Are Counts
          description: Whether the cells' values were mostly whole, and never negative.
        are_summed:
          type: boolean
          title: Are Summed
          description: Counts are summed. Logarithms, other values and small panels are averaged.
      additionalProperties: false
      type: object
      required:
      - type_column
      - specimen_columns
      - types
      - are_counts
      - are_summed
      title: Summing
      description: How single cells were summed for each specimen and type. New cells are summed likewise.
    Suspect:
      properties:
        sample:
          type: string
          title: Sample
        kind:
          type: string
          enum:
          - label_contradicted
          - unlike_all
          title: Kind
        reason:
          type: string
          title: Reason
      additionalProperties: false
      type: object
      required:
      - sample
      - kind
      - reason
      title: Suspect
      description: A sample to look up in the lab's records. The study kept it.
    Svm:
      properties:
        method:
          type: string
          const: svm
          title: Method
          default: svm
        name:
          anyOf:
          - type: string
            maxLength: 80
            minLength: 1
          - type: 'null'
          title: Name
          description: Its name in the results; by default the method behind `E-`, `G-` or `GE-`.
        ensemble:
          anyOf:
          - $ref: '#/components/schemas/Ensemble'
          - type: 'null'
        groups:
          anyOf:
          - $ref: '#/components/schemas/Groups'
          - type: 'null'
        c:
          type: number
          maximum: 1000.0
          minimum: 1.0e-06
          title: C
          description: The soft margin's penalty, C.
          default: 1
        exact:
          type: boolean
          title: Exact
          description: 'Solve to the optimum with up to 2,000 training samples, even where coordinate
            descent is much

            quicker.'
          default: false
      additionalProperties: false
      type: object
      title: Svm
      description: Squared weights of a linear soft-margin SVM, summed over one-against-rest problems.
    SvmRfe:
      properties:
        method:
          type: string
          const: svm_rfe
          title: Method
          default: svm_rfe
        name:
          anyOf:
          - type: string
            maxLength: 80
            minLength: 1
          - type: 'null'
          title: Name
          description: Its name in the results; by default the method behind `E-`, `G-` or `GE-`.
        ensemble:
          anyOf:
          - $ref: '#/components/schemas/Ensemble'
          - type: 'null'
        groups:
          anyOf:
          - $ref: '#/components/schemas/Groups'
          - type: 'null'
        c:
          type: number
          maximum: 1000.0
          minimum: 1.0e-06
          title: C
          description: The soft margin's penalty, C.
          default: 1
        exact:
          type: boolean
          title: Exact
          description: 'Solve to the optimum with up to 2,000 training samples, even where coordinate
            descent is much

            quicker.'
          default: false
        step:
          type: number
          maximum: 0.5
          minimum: 0.001
          title: Step
          description: Share of the remaining features to drop in a round, rounded down but at least one.
          default: 0.1
      additionalProperties: false
      type: object
      title: SvmRfe
      description: Fit a linear SVM, drop the features of least weight, and repeat until one is left.
    SyntheticSpec:
      properties:
        outcome:
          type: string
          enum:
          - classes
          - continuous
          - survival
          title: Outcome
          description: 'The sum''s sign is the class. A response is the sum plus noise with half its spread.
            For

            survival, the sum is the log hazard, 1.5 for each SD, and about 30% of times are censored.'
          default: classes
        n_features:
          type: integer
          maximum: 1000000.0
          minimum: 2.0
          title: N Features
          default: 1000
        n_samples:
          type: integer
          maximum: 100000.0
          minimum: 10.0
          title: N Samples
          default: 100
        seed:
          type: integer
          exclusiveMaximum: 9007199254740992.0
          minimum: 0.0
          title: Seed
          default: 0
        n_true:
          type: integer
          minimum: 1.0
          title: N True
          description: Groups whose centres decide the outcome.
          default: 10
        group_size:
          anyOf:
          - type: integer
            minimum: 1.0
          - type: 'null'
          title: Group Size
          description: By default 1, and 5, 10 or 20 from 100, 1,000 or 5,000 features.
        min_correlation:
          type: number
          exclusiveMaximum: 1.0
          minimum: 0.0
          title: Min Correlation
          description: Each member's correlation with its centre is drawn once, from here to the maximum.
          default: 0.71
        max_correlation:
          type: number
          exclusiveMaximum: 1.0
          minimum: 0.0
          title: Max Correlation
          default: 0.9
        n_test:
          type: integer
          maximum: 100000.0
          minimum: 20.0
          title: N Test
          description: Samples in the independent test set.
          default: 500
      additionalProperties: false
      type: object
      title: SyntheticSpec
      description: 'Groups of features around a centre each. The true centres'' sum decides the outcome.


        One seed gives one structure at every sample size, and a smaller set is the start of a larger.'
      examples:
      - n_features: 200
        seed: 1
    Task:
      properties:
        id:
          type: string
          title: Id
          examples:
          - task_9f8e7d6c5b4a39281706f5e4
        selector:
          type: string
          title: Selector
          examples:
          - boruta
        answered:
          type: boolean
          title: Answered
      additionalProperties: false
      type: object
      required:
      - id
      - selector
      - answered
      title: Task
      description: One training set for an outside selector.
    TaskAnswer:
      properties:
        features:
          items:
            type: string
          type: array
          title: Features
          description: 'Any number of names, best first unless the selector has `"ranked": false`.'
          examples:
          - - TP53
            - MYC
      additionalProperties: false
      type: object
      required:
      - features
      title: TaskAnswer
      description: What an outside selector chose in one task.
    Term:
      properties:
        column:
          type: string
          title: Column
        level:
          anyOf:
          - type: string
          - type: 'null'
          title: Level
          description: Null for the number itself. The empty text stands for a missing value.
        power:
          type: integer
          title: Power
          description: A curve has the terms (number − centre) to a power. A date counts the days since
            1970.
          default: 1
        centre:
          type: number
          title: Centre
          default: 0
        of_features:
          anyOf:
          - type: integer
          - type: 'null'
          title: Of Features
          description: For a summary of the sample's own values, how many features it is taken over.
        unit:
          type: string
          title: Unit
          description: That of the number, if the study stated one. New samples are converted to it.
          default: ''
      additionalProperties: false
      type: object
      required:
      - column
      title: Term
      description: A numeric column about the samples, or whether such a column has a certain value.
    Threshold:
      properties:
        positive:
          type: string
          title: Positive
        threshold:
          type: number
          title: Threshold
          description: A sample is called `positive` if its probability of that class is at least this.
        prevalence:
          type: number
          title: Prevalence
          description: What the predictive values are for.
        study_prevalence:
          type: number
          title: Study Prevalence
          description: What the probabilities are for.
        sensitivity:
          anyOf:
          - $ref: '#/components/schemas/Interval'
          - type: 'null'
        specificity:
          anyOf:
          - $ref: '#/components/schemas/Interval'
          - type: 'null'
        positive_predictive_value:
          anyOf:
          - $ref: '#/components/schemas/Interval'
          - type: 'null'
        negative_predictive_value:
          anyOf:
          - $ref: '#/components/schemas/Interval'
          - type: 'null'
      additionalProperties: false
      type: object
      required:
      - positive
      - threshold
      - prevalence
      - study_prevalence
      - sensitivity
      - specificity
      - positive_predictive_value
      - negative_predictive_value
      title: Threshold
      description: A threshold, and the test's figures at it. A figure is null where no sample bears on
        it.
    TrainingRange:
      properties:
        after_steps:
          type: integer
          title: After Steps
          description: The range is that after this many of the steps.
        lows:
          items:
            type: number
          type: array
          title: Lows
        highs:
          items:
            type: number
          type: array
          title: Highs
        means:
          items:
            type: number
          type: array
          title: Means
          description: This field and those below are empty before 0.3.
          default: []
        deviations:
          items:
            type: number
          type: array
          title: Deviations
          default: []
        outcome_shifts:
          items:
            prefixItems:
            - type: number
            - type: number
            type: array
            maxItems: 2
            minItems: 2
          type: array
          title: Outcome Shifts
          description: How far each feature's mean can move with the mix of outcomes, in its deviations.
          default: []
        terms:
          additionalProperties:
            prefixItems:
            - type: number
            - type: number
            type: array
            maxItems: 2
            minItems: 2
          type: object
          title: Terms
          description: Of each numeric column about the samples.
          default: {}
        samples:
          additionalProperties:
            prefixItems:
            - type: number
            - type: number
            type: array
            maxItems: 2
            minItems: 2
          type: object
          title: Samples
          description: Of figures of a whole sample's raw inputs, such as their total.
          default: {}
        batches:
          items:
            type: string
          type: array
          title: Batches
          description: The columns that name a batch or a cohort.
          default: []
      additionalProperties: false
      type: object
      required:
      - after_steps
      - lows
      - highs
      title: TrainingRange
      description: 'Where the training samples lay, to tell a sample that is far outside them. The ends
        are

        rounded to half standard deviations from the mean, so that none is one subject''s value.'
    Transferred:
      properties:
        signature:
          $ref: '#/components/schemas/Signature'
        warnings:
          items:
            $ref: '#/components/schemas/Notice'
          type: array
          title: Warnings
      additionalProperties: false
      type: object
      required:
      - signature
      - warnings
      title: Transferred
      description: A signature for another site, with what was seen on the way.
    Validation:
      properties:
        n_samples:
          type: integer
          title: N Samples
        outcome_summary:
          type: string
          title: Outcome Summary
          examples:
          - normal 22, tumor 40
        performance:
          anyOf:
          - $ref: '#/components/schemas/Performance'
          - type: 'null'
          description: Among samples of one batch and cohort. Null where no two could be compared.
        clinical_performance:
          anyOf:
          - $ref: '#/components/schemas/Performance'
          - type: 'null'
          description: That of the clinical predictors alone, if there are any.
        calibration:
          $ref: '#/components/schemas/Calibration'
        decision:
          anyOf:
          - $ref: '#/components/schemas/Threshold'
          - type: 'null'
        calls:
          items:
            $ref: '#/components/schemas/Calls'
          type: array
          title: Calls
          description: 'For classes: the true and the false calls, by the threshold or the most probable
            class.'
          default: []
        subgroups:
          items:
            $ref: '#/components/schemas/Subgroup'
          type: array
          title: Subgroups
          description: By sex, cohort, batch and the job's `subgroups`.
          default: []
        net_benefit:
          items:
            $ref: '#/components/schemas/NetBenefit'
          type: array
          title: Net Benefit
          description: Empty without a `decision` or a `horizon`.
        samples_needed:
          items:
            $ref: '#/components/schemas/ValidationSize'
          type: array
          title: Samples Needed
        warnings:
          items:
            $ref: '#/components/schemas/Notice'
          type: array
          title: Warnings
      additionalProperties: false
      type: object
      required:
      - n_samples
      - outcome_summary
      - performance
      - clinical_performance
      - calibration
      - decision
      - net_benefit
      - samples_needed
      - warnings
      title: Validation
      description: A locked signature on samples whose outcome is known. Nothing was fitted on them.
    ValidationSize:
      properties:
        width:
          type: number
          title: Width
        n_samples:
          type: integer
          title: N Samples
      additionalProperties: false
      type: object
      required:
      - width
      - n_samples
      title: ValidationSize
      description: About how many samples, in this mix, give a 95% interval of this width for `performance`.
    Verdict:
      properties:
        conclusion:
          type: string
          enum:
          - signal
          - depends
          - no_signal
          - confounded
          - too_few_samples
          title: Conclusion
          description: '`depends`: there is a signal, with its list and signature, but `depends_on` could
            account for

            it. `confounded`: the outcome cannot be told from the batch, the cohort or a covariate.'
        p_value:
          anyOf:
          - type: number
          - type: 'null'
          title: P Value
          description: Null where there was nothing to test.
        n_discoveries:
          type: integer
          title: N Discoveries
          description: Features at q ≤ 0.05.
        test:
          anyOf:
          - type: string
            enum:
            - shuffles
            - shuffles_with_pairs
            - textbook
          - type: 'null'
          title: Test
          description: 'What `p_value` is from: shuffles of the outcome, for each feature or for each
            pair of them

            too, or the textbook distribution where there are too few samples to shuffle.'
        pair:
          items:
            type: string
          type: array
          title: Pair
          description: Two features whose product gave a `signal` that none gave alone; one, for its square.
          default: []
        pattern:
          anyOf:
          - type: string
            enum:
            - level
            - change
          - type: 'null'
          title: Pattern
          description: 'Where subjects are followed over visits: which of the two the list and the signature
            use.'
        adjusted_for:
          items:
            type: string
          type: array
          title: Adjusted For
          description: The columns that were taken into account, as terms or as the unit of evidence.
          default: []
        depends_on:
          items:
            type: string
          type: array
          title: Depends On
          description: 'For `depends`, the columns that matter most, or `the choice of features`. Run
            the job again

            with them in `decline` if they follow from the outcome, or in `covariates` if not.'
          default: []
          examples:
          - - pam50
        not_ruled_out:
          items:
            type: string
          type: array
          title: Not Ruled Out
          description: Columns that nearly coincide with the outcome, so that a signal could as well be
            theirs.
          default: []
        text:
          type: string
          title: Text
          description: The conclusion and its reasons, in plain words.
      additionalProperties: false
      type: object
      required:
      - conclusion
      - p_value
      - n_discoveries
      - text
      title: Verdict
      description: 'Whether there is anything to find: one test at 5%, whatever selectors and k were tried.'
    Visits:
      properties:
        subject_column:
          type: string
          title: Subject Column
        visit_column:
          type: string
          title: Visit Column
        names:
          items:
            type: string
          type: array
          title: Names
          description: In their order.
      additionalProperties: false
      type: object
      required:
      - subject_column
      - visit_column
      - names
      title: Visits
      description: A new subject needs two of these visits or more, and best the first and the last.
    Waiting:
      properties:
        open_tasks:
          additionalProperties:
            type: integer
          type: object
          title: Open Tasks
          description: By outside selector.
          examples:
          - boruta: 40
        n_tasks:
          type: integer
          title: N Tasks
          description: All of the job's tasks, answered or not.
          examples:
          - 111
        until:
          type: string
          format: date-time
          title: Until
          description: The job fails then, unless another answer has come.
      additionalProperties: false
      type: object
      required:
      - open_tasks
      - n_tasks
      - until
      title: Waiting
      description: The answers that a job needs from its caller.
    Webhook:
      properties:
        url:
          type: string
          maxLength: 2048
          pattern: ^[^\x00]*$
          title: Url
          description: Its host must be one that the operator has listed.
          examples:
          - https://lims.example.org/stabcore
        secret:
          type: string
          pattern: ^whsec_([A-Za-z0-9+/]{4}){8,21}([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$
          title: Secret
          description: '`whsec_` and 24 to 64 random bytes in base64. It is never given back.'
          writeOnly: true
      additionalProperties: false
      type: object
      required:
      - url
      - secret
      title: Webhook
      description: Where to post when the job ends, signed after the Standard Webhooks specification.
    WebhookInfo:
      properties:
        url:
          type: string
          title: Url
        status:
          $ref: '#/components/schemas/WebhookStatus'
          description: '`pending` until the receiver has answered 2xx, or the retries are used up.'
        attempts:
          type: integer
          title: Attempts
        last_error:
          anyOf:
          - type: string
          - type: 'null'
          title: Last Error
          examples:
          - The receiver answered 503.
      additionalProperties: false
      type: object
      required:
      - url
      - status
      - attempts
      - last_error
      title: WebhookInfo
      description: How far a job's webhook has come.
    WebhookStatus:
      type: string
      enum:
      - pending
      - delivered
      - failed
      title: WebhookStatus
    Wilcoxon:
      properties:
        method:
          type: string
          const: wilcoxon
          title: Method
          default: wilcoxon
        name:
          anyOf:
          - type: string
            maxLength: 80
            minLength: 1
          - type: 'null'
          title: Name
          description: Its name in the results; by default the method behind `E-`, `G-` or `GE-`.
        ensemble:
          anyOf:
          - $ref: '#/components/schemas/Ensemble'
          - type: 'null'
        groups:
          anyOf:
          - $ref: '#/components/schemas/Groups'
          - type: 'null'
      additionalProperties: false
      type: object
      title: Wilcoxon
      description: The rank-sum or Kruskal-Wallis chi-square, or that of Spearman's test for a response.
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: From `stabcore keys create`. Needed once the service has any key.
