name: Customer visit
description: >-
  Prepares a trip to customers: the hotel limit from the handbook, the country's revenue from the shop,
  and then the traveller's decision on a form.
published: true
visibility: public
parameters:
  - name: city
    label: City
    type: choice
    choices: [Amsterdam, Berlin, London]
    default: Berlin
  - name: country
    label: Customers' country
    type: choice
    choices: [Germany, Netherlands, United Kingdom]
    default: Germany
  - name: year
    label: Year of the sales
    type: integer
    default: 2024
steps:
  - id: limit
    title: Look up the hotel limit
    ask: What is the hotel limit in <<city>>?
    lookIn: documents
    collections: [Demo handbook]
  - id: revenue
    title: Add up the country's revenue
    ask: Total revenue in <<country>> in <<year>>
    lookIn: data
    dataSource: Demo shop
  - id: trip
    title: Decide on the trip
    after: [limit, revenue]
    form: Your trip to <<city>>
    description: Revenue in <<country>> was <<revenue.rows.0.0>> in <<year>>. How long will you stay?
    fields:
      - name: nights
        label: Nights
        type: integer
        default: 2
      - name: purpose
        label: Purpose
        type: choice
        choices: [Renewal, Installation, Training]
        default: Renewal
result:
  text: |-
    **Trip to <<city>>.** Purpose: <<trip.purpose>>. Nights: <<trip.nights>>.

    <<limit>>

    <<revenue>>
  value:
    city: <<city>>
    nights: <<trip.nights>>
    purpose: <<trip.purpose>>
    revenue: <<revenue.rows.0.0>>
