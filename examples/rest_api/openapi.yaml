openapi: 3.0.3
info:
  title: Orders
  version: "1"
servers:
  - url: /v1
security:
  - customer: []
paths:
  /orders:
    get:
      operationId: listOrders
      summary: List the customer's orders.
      parameters:
        - name: status
          in: query
          schema: { type: string, enum: [open, shipped, cancelled] }
      responses:
        "200": { description: The orders }
  /orders/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getOrder
      summary: Get one order, with its item and status.
      responses:
        "200": { description: The order }
        "404": { description: The customer has no such order }
  /orders/{id}/cancellation:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: cancelOrder
      summary: Cancel an order that has not been shipped.
      responses:
        "200": { description: The cancelled order }
        "409": { description: It is no longer open }
components:
  parameters:
    Id:
      name: id
      in: path
      required: true
      description: The order's number.
      schema: { type: integer }
  securitySchemes:
    customer: { type: apiKey, in: header, name: X-Customer-Token }
