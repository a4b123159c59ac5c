# Model-written and model-labelled sentences about the TTS Handbook (US General Services Administration, CC0).
# `at` locates the passage in its page. Odd entries are the half for tuning, even ones are held out.
- page: travel-and-leave/leave.md
  at: any reason
  faithful:
    - Employees with less than three years of federal service earn four hours of annual leave each pay period.
    - Once you have worked for the government for 15 years or more, you accrue 8 hours every pay period.
    - Annual leave can be taken for whatever purpose you like.
  number: [Employees with under three years of service earn five hours of annual leave each pay period.]
  negation: [How quickly you earn annual leave does not depend on your length of federal service.]
  invented: [Part-time staff accrue annual leave at half the normal rate.]
- page: travel-and-leave/leave.md
  at: carry over a maximum
  faithful:
    - Up to 240 hours of annual leave can be rolled into the next leave year.
    - If you came to TTS from a different federal agency, you keep the annual leave you had built up.
    - You can check your leave balance in HR Links or on your paystub.
  number: [Up to 280 hours of annual leave can be rolled into the next leave year.]
  name: [You can check your leave balance in Workday or on your paystub.]
  negation: ["If you came to TTS from a different federal agency, the annual leave you built up won't come with you."]
- page: travel-and-leave/leave.md
  at: you would forfeit at the end
  faithful:
    - '"Use or Lose" refers to the annual leave hours you would give up at year end if you took none of them.'
    - Only annual leave is subject to Use or Lose.
    - The carry-over from one leave year to the next is capped at 240 hours.
  number: [The carry-over from one leave year to the next is capped at 240 days.]
  negation: [Annual leave is not subject to Use or Lose.]
  invented: [Forfeited hours are paid out in your first paycheck of the new year.]
- page: travel-and-leave/leave.md
  at: 4 hours of work time
  faithful:
    - In agreement with your supervisor, you may spend as much as four hours of work time on EAP options.
    - When your leave is running low, you can ask for advanced annual or sick leave.
    - Donated hours are available through the Voluntary Leave Transfer Program.
  number: ["In agreement with your supervisor, you may spend as much as six hours of work time on EAP options."]
  name: [Donated hours are available through the Federal Leave Bank.]
  invented: [The Employee Assistance Program offers free legal advice to family members.]
- page: travel-and-leave/overtime.md
  at: approval before working extra
  faithful:
    - Your supervisor has to approve extra hours before you work them.
    - Extra hours are generally not expected unless you are on a high-profile project.
    - The hours must be requested manually in HR Links before you use them.
  name: [The hours must be requested manually in Tock before you use them.]
  negation: [You don't need your supervisor's approval to work extra hours.]
  invented: [Extra hours worked on weekends are paid at double the usual rate.]
- page: travel-and-leave/overtime.md
  at: If you make the maximum salary
  faithful:
    - Staff at the maximum salary, $191,900 in 2024, are not eligible for overtime or comp time.
    - How much overtime or comp time you can get is determined by your salary level.
    - To find out how much comp time you can earn, use the Bi-weekly Comp Time Cap Calculator.
  number: ["Staff at the maximum salary, $181,900 in 2024, are not eligible for overtime or comp time."]
  negation: [Staff who earn the maximum salary can still receive overtime and comp time.]
  invented: [Comp time expires if it is not used before you change teams.]
- page: travel-and-leave/overtime.md
  at: Your total pay
  faithful:
    - As of 2024, total pay including overtime is capped at $191,900.
    - Overtime means being paid for additional hours that you have to work.
    - Your GS level and FLSA exemption status determine how much overtime pay you get.
  number: ["As of 2023, total pay including overtime is capped at $191,900.", The maximum salary corresponds to GS-14 step 10.]
  name: ["For more detail, see the Overtime Fact Sheet from the IRS."]
- page: travel-and-leave/paid-parental-leave.md
  at: You are entitled to 12 weeks
  faithful:
    - New parents get twelve weeks of paid leave after a birth, adoption or placement.
    - You can take the leave in one block or split it up, though splitting it requires your supervisor's approval.
    - Paid parental leave has to be used within 12 months of the birth or placement.
  number: ["New parents get sixteen weeks of paid leave after a birth, adoption or placement."]
  negation: [Paid parental leave cannot be taken intermittently.]
  invented: [Parents of twins are entitled to additional paid time off.]
- page: travel-and-leave/paid-parental-leave.md
  at: sign an agreement
  faithful:
    - You must agree in writing to come back to work for a minimum of 12 weeks after your PPL ends.
    - The 12-week commitment applies no matter how much PPL you take.
    - An agreement to return to work has to be signed.
  number: [You must agree in writing to come back to work for a minimum of 12 months after your PPL ends.]
  negation: [There is no need to sign an agreement about returning to work.]
  invented: ["If you resign early, you have to repay your health insurance premiums."]
- page: travel-and-leave/fmla.md
  at: entitles you to take
  faithful:
    - Under FMLA you may take as many as 12 weeks off without pay in a 12-month period.
    - Caring for a parent who has a serious health condition qualifies for FMLA leave.
    - FMLA leave can be used when you adopt a child.
  number: [Under FMLA you may take as many as 10 weeks off without pay in a 12-month period.]
  name: [Under the ADA you may take as many as 12 weeks off without pay in a 12-month period.]
  invented: [FMLA leave can be used to care for a sick pet.]
- page: travel-and-leave/fmla.md
  at: To be eligible for FMLA
  faithful:
    - You qualify for FMLA after a year of federal service.
    - Most veterans qualify right away.
    - You have to back up your request with medical documentation.
  number: [You qualify for FMLA after two years of federal service.]
  negation: [You don't have to provide medical documentation with your request.]
  invented: [Contractors become eligible once their manager signs a waiver.]
- page: travel-and-leave/fmla.md
  at: every 52 weeks
  faithful:
    - Every 52 weeks, you are allowed 12 weeks of unpaid FMLA leave.
    - All FMLA leave that you take is counted against the 480-hour allowance.
    - The allowance is rolling and resets one year after you first went on FMLA.
  number: [All FMLA leave that you take is counted against the 400-hour allowance.]
  name: [The allowance is rolling and resets every January.]
  negation: [The FMLA leave that you take does not count toward the allotment.]
- page: travel-and-leave/advanced-sick-leave.md
  at: up to 240 hours
  faithful:
    - The most advanced sick leave you can ask for is 240 hours.
    - Term employees may request as much as they will earn over the remainder of their term.
    - Sick leave is earned at a rate of four hours each pay period.
  number: [The most advanced sick leave you can ask for is 160 hours.]
  negation: [Term employees are not allowed to request advanced sick leave.]
  invented: [Advanced sick leave is charged interest if it is not paid back on time.]
- page: travel-and-leave/advanced-sick-leave.md
  at: original medical certification
  faithful:
    - The paperwork includes an original medical certificate signed by your doctor or practitioner.
    - If necessary, your supervisor can fill out and route the request form on your behalf.
    - You need to provide your timesheet report for this year and last year.
  name: [The paperwork is routed for official signatures in Adobe Sign.]
  negation: [Your supervisor is not permitted to fill out the request form on your behalf.]
  invented: [You also have to submit a second opinion from an independent specialist.]
- page: general-information-and-resources/employee-resources-policies/transit-benefit.md
  at: All GSA employees who take
  faithful:
    - Any GSA employee who commutes by public transit qualifies for a transit subsidy.
    - You have to enroll in order to get the subsidy.
    - Transit subsidies are open to GSA staff who use mass transit to get to work.
  name: [Any NASA employee who commutes by public transit qualifies for a transit subsidy.]
  negation: [You do not have to enroll in order to get the subsidy.]
  invented: [Employees who cycle to work receive the same subsidy.]
- page: general-information-and-resources/employee-resources-policies/work-schedules.md
  at: Ineligible for Inclusion
  faithful:
    - You can find your Bargaining Unit Status in HR Links, on the Employment Data 2 tab.
    - A status of "8888 - Ineligible for Inclusion" means that you aren't part of a Bargaining Unit.
    - Union members can ask the Workforce Relations HR Specialist whether a schedule is open to them.
  number: [A status of "7777 - Ineligible for Inclusion" means that you aren't part of a Bargaining Unit.]
  name: [You can find your Bargaining Unit Status in Employee Express.]
  negation: [A status of "8888 - Ineligible for Inclusion" means that you are part of a Bargaining Unit.]
- page: general-information-and-resources/employee-resources-policies/work-schedules.md
  at: template of your work schedule
  faithful:
    - A base schedule is a template for your work schedule that is stored in HRLinks.
    - Your base schedule is created when you onboard.
    - Thanks to the base schedule, you still get paid even if mistakes happen during timesheet approval.
  name: [A base schedule is a template for your work schedule that is stored in Google Calendar.]
  negation: ["If mistakes happen during timesheet approval, you won't get paid."]
  invented: [Your base schedule can only be changed once each quarter.]
- page: general-information-and-resources/purchase-requests.md
  at: business cards sparingly
  faithful:
    - Business cards are used sparingly in order to conserve resources.
    - You may order standard GSA business cards if you need them for outreach or a partner meeting.
    - The standard cards carry no TTS or 18F branding.
  name: [You may order standard USDS business cards if you need them for outreach.]
  negation: [The standard cards carry TTS and 18F branding.]
  invented: [Business cards are printed on recycled paper.]
- page: general-information-and-resources/chicago.md
  at: 35th floor SW
  faithful:
    - The Chicago office is on the 35th floor of 230 S. Dearborn St.
    - The office's ZIP code is 60604.
    - The office is located at 230 S. Dearborn St. in Chicago.
  number: [The Chicago office is on the 25th floor of 230 S. Dearborn St., The office's ZIP code is 60640.]
  name: [The Chicago office is on the 35th floor of 230 S. Wabash St.]
- page: general-information-and-resources/tech-policies/security-incidents.md
  at: DO NOT turn off
  faithful:
    - Don't shut down your computer if you notice suspicious activity on it.
    - Switching the machine off could destroy valuable evidence.
    - Suspected misuse of GSA systems should be reported to the GSA IT Service Desk right away.
  name: [Suspected misuse of GSA systems should be reported to the FBI right away.]
  negation: [Shut down your computer if you notice suspicious activity on it.]
  invented: ["If you notice suspicious activity, unplug the network cable and change your password."]
- page: general-information-and-resources/tech-policies/security-incidents.md
  at: within 1 hour
  faithful:
    - GSA IT must be told about a suspected incident within an hour.
    - During an active incident, the only approved way to send data securely is GSA Google Drive.
    - Never share potentially sensitive data over Slack, GitHub or email.
  number: [GSA IT must be told about a suspected incident within 24 hours.]
  name: ["During an active incident, the only approved way to send data securely is Slack."]
  negation: ["It is fine to share potentially sensitive data over Slack, GitHub or email."]
- page: general-information-and-resources/tech-policies/password-requirements.md
  at: We recommend using KeePassXC
  faithful:
    - The recommended password manager is KeePassXC, an open-source tool for Windows, macOS and Linux.
    - KeePassXC can be installed through the GSA Self-Service app.
    - With a password manager, you only have to remember a handful of strong passwords.
  name: ["The recommended password manager is LastPass, which runs on Windows, macOS and Linux."]
  negation: [KeePassXC is not available for Linux.]
  invented: [KeePassXC locks itself automatically when your laptop goes to sleep.]
- page: general-information-and-resources/tech-policies/password-requirements.md
  at: we have three requirements
  faithful:
    - There are 3 password requirements at TTS.
    - You are required to use a password manager and to choose unique, stronger passwords.
    - The password requirements are meant to lower security risks.
  number: [There are five password requirements at TTS.]
  negation: [Using a password manager is not one of the requirements.]
  invented: [Passwords must contain a special character and an uppercase letter.]
- page: getting-started/equipment.md
  at: issues every TTS employee
  faithful:
    - Each TTS employee receives a badge, a laptop and a phone from GSA.
    - Your laptop and phone are sent to the home address that is on file.
    - The laptop should be ready before you start, although the phone might not be.
  name: [Your new hire account request is submitted by the Payroll Team.]
  negation: [Your laptop and phone won't be sent to your home.]
  invented: ["Each TTS employee receives a badge, a laptop, a phone and an external monitor."]
- page: getting-started/equipment.md
  at: Badges are shipped
  faithful:
    - Your badge is delivered to the GSA badging office near you.
    - You'll be notified by email when the badge is ready to collect.
    - For questions about your badge, write to hspd12.security@gsa.gov.
  name: ["For questions about your badge, write to badges@gsa.gov.", Your badge is delivered to the nearest FedEx office.]
  invented: [You must bring your passport when you collect the badge.]
- page: getting-started/equipment.md
  at: supervisor will determine
  faithful:
    - Whether you get a MacBook Pro or a PC is up to your supervisor.
    - Because of supply chain shortages, TTS can't currently provide a MacBook to every new hire.
    - Before your first day, the Onboarding Team sends you the tracking number for your laptop.
  name: [Whether you get a MacBook Pro or a Chromebook is up to your supervisor.]
  negation: [TTS currently has enough inventory to provide a MacBook to every new hire.]
  invented: [Laptops are replaced when their warranty runs out.]
- page: getting-started/piv.md
  at: every Wednesday
  faithful:
    - New badges are processed on Wednesdays.
    - Once your badge is ready, an email with four steps goes to both your personal and GSA addresses.
    - You can email hspd12.security@gsa.gov to ask about the status of your badge.
  number: ["Once your badge is ready, an email with six steps goes to both your personal and GSA addresses."]
  name: [New badges are processed on Mondays.]
  invented: [A lost badge is replaced for a small fee.]
- page: getting-started/piv.md
  at: avoid security lines
  faithful:
    - With your PIV card you can enter GSA buildings without waiting in security lines.
    - One badge can be given access to several GSA buildings.
    - To activate your card for a new building, you have to go to that building's security office.
  name: [With your PIV card you can enter Pentagon buildings without waiting in security lines.]
  negation: [A badge can't be given access to more than one GSA building.]
  invented: [Your PIV card also gives you free parking at GSA buildings.]
- page: hiring-staying-or-changing-jobs/term-extensions.md
  at: maximum of four or eight
  faithful:
    - Term appointments at TTS last at most 4 or 8 years.
    - Depending on the appointment, a term has to be renewed every two or three years.
    - Your Not To Exceed date, which shows when your term ends, can be looked up in HR Links.
  number: [Term appointments at TTS last at most 5 or 10 years., "Depending on the appointment, a term has to be renewed every six months."]
  name: [Your Not To Exceed date can be looked up in Concur.]
- page: hiring-staying-or-changing-jobs/term-extensions.md
  at: 6-7 months before
  faithful:
    - TTS PeopleOps contacts the supervisor and director six to seven months ahead of the end of a term.
    - Terms do not renew automatically.
    - Both the employee and the organization have to agree to a renewal.
  number: [TTS PeopleOps contacts the supervisor and director two to three months ahead of the end of a term.]
  negation: [Terms renew automatically.]
  invented: [Employees whose term is not renewed can appeal to a review panel.]
- page: hiring-staying-or-changing-jobs/leaving-tts.md
  at: at least two weeks before
  faithful:
    - You should start offboarding no later than 2 weeks before your final day.
    - Your final day can't fall on a federal holiday.
    - The steps also cover people who are staying in the federal government.
  number: [You should start offboarding no later than 4 weeks before your final day.]
  negation: [Your final day may fall on a federal holiday.]
  invented: [An exit interview with your director is mandatory.]
- page: hiring-staying-or-changing-jobs/leaving-tts.md
  at: Offboarding Checklist email
  faithful:
    - After you submit the form, PeopleOps emails you an Offboarding Checklist.
    - Your supervisor gets a copy of that email.
    - Your departure is treated as public once the form has been received.
  name: ["After you submit the form, Human Capital Services emails you an Offboarding Checklist."]
  negation: [Your supervisor does not get a copy of the email.]
  invented: [The form can be withdrawn at any time before your last day.]
- page: tools/zoom.md
  at: Install the Zoom application
  faithful:
    - Zoom is installed from Self Service.
    - When you sign in with SSO, enter gsa.zoomgov.com.
    - It is suggested that you add a profile picture, and put your location and pronouns in your display name.
  name: [Zoom is installed from the App Store., "When you sign in with SSO, enter gsa.webex.com."]
  invented: [You need to restart your computer after installing Zoom.]
- page: tools/zoom.md
  at: user type and meeting capacity
  faithful:
    - To host meetings that run over 40 minutes, submit a Service Now request to become a Licensed user.
    - Your Zoom profile shows your user type and meeting capacity.
    - Upgrading to a Licensed user is done through a Service Now request.
  number: ["To host meetings that run over 60 minutes, submit a Service Now request to become a Licensed user."]
  name: [Upgrading to a Licensed user is done through a Jira request.]
  invented: [Licensed users can record their meetings to the cloud.]
- page: tools/zoom.md
  at: most GSA virtual meetings
  faithful:
    - GSA wants most virtual meetings to be held in Google Meet.
    - Zoom for Government is meant for special training, webinars, or meetings with outside agencies that can't use Google.
    - GSA IT sent an email about Zoom single sign-on on May 19, 2020.
  number: ["GSA IT sent an email about Zoom single sign-on on May 9, 2020."]
  name: [GSA wants most virtual meetings to be held in Zoom.]
  negation: [Zoom for Government is not meant for webinars.]
- page: tools/mural.md
  at: Guests have fewer permissions
  faithful:
    - You can invite people from outside TTS or GSA to the workspace as guests.
    - Guests aren't able to create rooms or publish templates.
    - Adding guests is free.
  negation: [Guests are able to create rooms and publish templates.]
  invented: [Guest accounts are deleted after a period of inactivity.]
  number: [Adding a guest costs $12 a month.]
- page: training-and-development/conferences-events-training.md
  at: Any media requests
  faithful:
    - Media requests, such as podcast interviews, follow a different process and should go to press@gsa.gov.
    - The TTS Training Database shows which conferences and trainings your coworkers have been to.
    - All staff are encouraged to go to conferences and speak at events.
  name: [The GSA Learning Portal shows which conferences and trainings your coworkers have been to.]
  negation: [Staff are discouraged from speaking at events.]
  invented: [Staff who speak at a conference may keep any honorarium.]
- page: travel-and-leave/travel-and-leave-policies/travel-guide-4-reimbursement.md
  at: over 12 hours in duration
  faithful:
    - A trip that includes a flight or Amtrak, or that lasts more than 12 hours, counts as a Voucher From Authorization.
    - Pick the Local voucher option for local travel.
    - Your authorizing official's approval email has to be sent to tts-travelauths@gsa.gov.
  number: ["A trip that lasts more than 8 hours counts as a Voucher From Authorization.", "A trip that lasts more than 12 days counts as a Voucher From Authorization."]
  name: [A trip that includes a flight or Greyhound counts as a Voucher From Authorization.]
- page: travel-and-leave/travel-and-leave-policies/travel-guide-4-reimbursement.md
  at: You may be reimbursed
  faithful:
    - To get official travel expenses paid back, create a voucher in Concur.
    - Start by opening the Vouchers tab and choosing New Voucher.
    - Supervisors can be reimbursed for professional liability insurance.
  name: ["To get official travel expenses paid back, create a voucher in Expensify."]
  negation: [Local travel cannot be reimbursed.]
  number: [Vouchers have to be created in Concur within 5 days of official travel.]
- page: travel-and-leave/fmla.md
  at: up to 26 weeks
  faithful:
    - If you are caring for a sick servicemember or veteran in your close family, you can take up to 26 weeks of unpaid FMLA leave.
    - A servicemember's next of kin may use FMLA to look after them when they are ill.
    - Unpaid leave to care for an ill veteran can last as long as twenty-six weeks.
  number: [You can take up to 36 weeks of unpaid FMLA leave to care for a sick servicemember., Unpaid leave to care for an ill veteran is limited to 12 weeks.]
  negation: [A servicemember's next of kin may not use FMLA to look after them.]
